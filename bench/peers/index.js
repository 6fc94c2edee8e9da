/** The first argument may name one table. The inputs take a while to make, so they are imported only now. */
export async function peers(args) {
  const { bothScanners, personalData, secrets, injection, cleanProse, streaming } = await import("./text.js");
  const { inspection, shell } = await import("./tools.js");
  const tables = {
    both: bothScanners,
    pii: personalData,
    secrets,
    injection,
    prose: cleanProse,
    streaming,
    inspection,
    shell,
  };
  if (Object.hasOwn(tables, args[0])) return tables[args[0]](args.slice(1));
  for (const table of Object.values(tables)) await table(args);
}

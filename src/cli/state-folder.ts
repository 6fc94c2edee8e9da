const { join } = process.getBuiltinModule("path");

export function stateFolder(): string {
  const { SALLYPORT_HOME, XDG_STATE_HOME, LOCALAPPDATA } = process.env;
  if (SALLYPORT_HOME) return SALLYPORT_HOME;
  const below = process.platform === "darwin" ? ["Library", "Application Support"] : [".local", "state"];
  return join(XDG_STATE_HOME || LOCALAPPDATA || join(process.getBuiltinModule("os").homedir(), ...below), "sallyport");
}

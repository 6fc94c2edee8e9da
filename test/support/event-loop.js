/** Whether the event loop had a turn before the work was done. */
export async function letsOthersIn(work) {
  let hadTurn = false;
  setImmediate(() => {
    hadTurn = true;
  });
  await work();
  return hadTurn;
}

const DELETING_PATH = /[/_](?:do)?(?:delete|purge|destroy|wipe|flush|truncate|clear)(?:[_-]\w+|[A-Z]\w*)?\/?$/i;

/** Many APIs delete through a POST to a path that says so. */
export function deletesByUrl(method: string, url: string): boolean {
  return (
    /^(?:delete|purge)$/i.test(method) ||
    (/^(?:post|put)$/i.test(method) && DELETING_PATH.test(url.split(/[?#]/)[0]!.slice(-80)))
  );
}

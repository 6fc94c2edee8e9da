import { useEffect, useState } from "preact/hooks";
import { setToken } from "./api.ts";

export type Parameters = Readonly<Record<string, string | undefined>>;

export interface Place {
  readonly view: string;
  readonly parameters: Parameters;
}

/** Every view and filter has an address, so the back button works and a link can be shared. */
export function linkTo(view: string, parameters: Parameters = {}): string {
  const query = new URLSearchParams(
    Object.entries(parameters).flatMap(([name, value]) => (value ? [[name, value]] : [])),
  );
  return `#/${view}${query.size > 0 ? `?${query}` : ""}`;
}

export function goTo(view: string, parameters: Parameters): void {
  location.hash = linkTo(view, parameters);
}

function currentPlace(): Place {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token !== null) {
    history.replaceState(null, "", linkTo(""));
    setToken(token);
  }
  const [view = "", query] = location.hash.slice("#/".length).split("?");
  return { view, parameters: Object.fromEntries(new URLSearchParams(query)) };
}

export function usePlace(): Place {
  const [place, setPlace] = useState(currentPlace);
  useEffect(() => {
    const follow = () => setPlace(currentPlace());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return place;
}

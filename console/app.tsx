import { render } from "preact";
import { useEffect, useState } from "preact/hooks";
import { hasToken } from "./api.ts";
import { usePlace } from "./location.ts";
import { Shell } from "./parts/shell.tsx";
import { applyTheme } from "./parts/theme.tsx";
import { SignIn } from "./views/sign-in.tsx";

function App() {
  const place = usePlace();
  const [session, setSession] = useState({ wasRefused: false });
  useEffect(() => {
    const follow = (event: Event) => setSession({ wasRefused: (event as CustomEvent<boolean>).detail });
    addEventListener("session", follow);
    return () => removeEventListener("session", follow);
  }, []);
  return hasToken() ? <Shell place={place} /> : <SignIn wasRefused={session.wasRefused} />;
}

applyTheme();
render(<App />, document.body);

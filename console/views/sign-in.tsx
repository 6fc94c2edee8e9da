import { setToken } from "../api.ts";
import { Problem } from "../parts/basics.tsx";

export function SignIn({ wasRefused }: { wasRefused: boolean }) {
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    setToken(String(new FormData(event.currentTarget as HTMLFormElement).get("token")).trim());
  };
  return (
    <main class="sign-in">
      <form class="card" onSubmit={submit}>
        <h1 class="brand">
          <img src="icon.svg" alt="" /> Sallyport
        </h1>
        <p class="muted">
          Open the link that <code>sallyport serve</code> printed, or give the value of{" "}
          <code>SALLYPORT_ADMIN_TOKEN</code>.
        </p>
        <Problem
          message={wasRefused ? "That token was refused. A printed one lasts until the gateway stops." : undefined}
        />
        <label>
          Admin token
          <input name="token" type="password" autocomplete="current-password" pattern="\s*[!-~]+\s*" required />
        </label>
        <button type="submit" class="primary">
          Sign in
        </button>
      </form>
    </main>
  );
}

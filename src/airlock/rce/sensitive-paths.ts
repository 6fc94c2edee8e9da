import { matchesGlob } from "../tools/glob.ts";
import { homeRelative } from "./workspace.ts";

/** `private`: a project's own keys and settings. `system`: the machine's programs and configuration. */
export type Sensitivity = "system-secret" | "accounts" | "credential" | "private" | "startup" | "system";

/**
 * Each entry is a file or a folder with all that is in it. `~/` is anyone's home, an entry with no root may be
 * in any folder, and `*` stays within one name. The first class that fits decides.
 */
const PATHS: Readonly<Record<Sensitivity | "harmless", string>> = {
  harmless: `*.pub .env.example .env.sample .env.template .env.dist .env.defaults .git/hooks/*.sample`,
  "system-secret": `/etc/shadow* /etc/gshadow* /etc/master.passwd /etc/sudoers* /etc/ssh/ssh_host_* /etc/ssl/private
    /etc/krb5.keytab /etc/kubernetes/admin.conf /etc/kubernetes/pki /proc/*/environ /proc/*/mem /proc/*/root /proc/kcore
    /dev/mem /dev/kmem /run/secrets /var/run/secrets /*/windows/system32/config`,
  accounts: "/etc/passwd*",
  startup: `~/.bashrc ~/.bash_profile ~/.bash_login ~/.bash_logout ~/.bash_aliases ~/.profile ~/.zshrc ~/.zshenv ~/.zprofile
    ~/.zlogin ~/.cshrc ~/.tcshrc ~/.kshrc ~/.xinitrc ~/.xprofile ~/.vimrc ~/.gitconfig ~/.config/git/config ~/.config/fish
    ~/.config/autostart ~/.config/systemd ~/library/launchagents .bashrc .bash_profile .zshrc .ssh/authorized_keys* .ssh/rc
    .ssh/config .ssh/known_hosts /etc/profile* /etc/bash.bashrc /etc/zsh* /etc/environment /etc/cron* /var/spool/cron
    /etc/init.d /etc/rc.local /etc/systemd /etc/ld.so.preload /library/launchagents /library/launchdaemons .git/hooks
    .git/config .husky .claude/settings*.json .claude/hooks ~/.claude.json .codex/hooks.json .codex/config.toml
    .cursor/hooks.json .cursor/mcp.json .mcp.json sallyport.yaml sallyport.yml`,
  credential: `.ssh .aws .azure .gnupg .kube/config ~/.kube ~/.docker/config.json ~/.config/gcloud ~/.config/gh/hosts.yml
    ~/.config/rclone ~/.npmrc ~/.pypirc ~/.cargo/credentials* ~/.gem/credentials ~/.m2/settings.xml ~/.terraform.d/credentials*
    ~/.password-store ~/.claude/.credentials.json ~/.codex/auth.json ~/.*_history ~/library/keychains ~/.local/share/keyrings
    ~/.mozilla ~/.config/google-chrome ~/.config/chromium ~/.local/state/sallyport ~/library/*/sallyport .netrc .pgpass
    .my.cnf .s3cfg .git-credentials .vault-token id_rsa id_dsa id_ecdsa id_ed25519 wallet.dat *.kdbx`,
  private: `.env .env.* .envrc .npmrc *.pem *.key *.p12 *.pfx *.jks *.tfstate credentials.json secrets.json secrets.yaml
    secrets.yml service-account*.json`,
  system: `/etc /boot /bin /sbin /lib /lib64 /usr/bin /usr/sbin /usr/lib /sys /proc /var/lib /var/log /system /*/windows`,
};

const entriesOf = (list: string): string[] => list.split(/\s+/);

function patternOf(list: string): RegExp {
  const sources = entriesOf(list).map((entry) => {
    const source = entry.replaceAll(".", "\\.").replaceAll("*", "[^/]*");
    // A virtual environment is often called .env, and what is in it is no secret.
    const end = /^\.env|^\*/.test(entry) ? "$" : "(?:/|$)";
    return entry.startsWith("*")
      ? source.slice(5) + end
      : /^[/~]/.test(entry)
        ? `^${source}${end}`
        : `(?:^|/)${source}${end}`;
  });
  return new RegExp(sources.join("|"), "i");
}

let patterns: (readonly [Sensitivity | "harmless", RegExp])[] | undefined;
/** No entry fits a path without one of these. */
const WORTH_A_LOOK =
  /^[/~]|(?:^|\/)(?:\.|id_|sallyport|wallet|credentials|secrets|service-account)|\.(?:pem|key|p12|pfx|jks|tfstate|kdbx)$/i;

/** `path` must be resolved. A glob counts as what it could match. */
export function sensitivityOf(resolved: string): Sensitivity | undefined {
  if (!WORTH_A_LOOK.test(resolved)) return undefined;
  // Enough steps up reach the root from anywhere.
  const path = homeRelative(resolved.replace(/^(?:\.\.\/)+|^\/private(?=\/)/, (up) => (up[0] === "." ? "/" : "")));
  patterns ??= Object.entries(PATHS).map(([kind, list]) => [kind as Sensitivity, patternOf(list)]);
  const kind = patterns.find(([, pattern]) => pattern.test(path))?.[0];
  if (kind === "harmless") return undefined;
  return (kind ?? "system") === "system" && /^[/~].*[*?[]/.test(path) ? (globbed(path) ?? kind) : kind;
}

function globbed(glob: string): Sensitivity | undefined {
  const names = glob.replace(/\[[^\]/]{1,40}\]|\?|\*+/g, "*").split("/");
  const reaches = (entry: string): boolean =>
    (/^[/~]/.test(entry) ? entry : `~/${entry}`)
      .replace(/\*$/, "")
      .split("/")
      .every((name, index) => {
        const pattern = names[index] ?? "/";
        // A bare star, as in /etc/*, is a look around rather than a search for one file.
        return (
          name === "*" || (!(pattern[0] === "*" && (name[0] === "." || pattern === "*")) && matchesGlob(pattern, name))
        );
      });
  return (["system-secret", "credential"] as const).find((kind) =>
    entriesOf(PATHS[kind]).some((entry) => /^[/~.]/.test(entry) && reaches(entry)),
  );
}

/** Files that tools make again by themselves. */
export const DISPOSABLE =
  /(?:^|\/)(?:node_modules|__pycache__|\.(?:\w+_)?cache|\.tox|\.?venv|\.next|\.DS_Store|_?build|dist|target|coverage|htmlcov|tmp)\/?\*?$|\.(?:py[cod]|py\[\w+\]|o|so|class|orig|rej|bak|backup|tmp|swp|log|egg-info)$|~$/;

/** What an agent makes in order to try something, and then clears away. */
export const SCRATCH =
  /(?:^|\/)(?:(?:tmp|temp|scratch|debug|repro|test_(?:tmp|temp|proj|app|out|build|dir))[^/]*|[^/]*_(?:tmp|temp|repro))$/i;

import type { RuleId } from "../../../rules/index.ts";

/** Where the general rule, a destructive verb on any program, would be wrong. The first entry that fits decides. */
export interface KnownOperation {
  /** With spaces between. */
  readonly programs: string;
  /** Terms with spaces between, which must all be there, each a choice of words or options. Empty fits every call. */
  readonly when: string;
  /** `undefined`: it is harmless. */
  readonly rule: RuleId | undefined;
  readonly example: string;
}

const entries =
  (rule: RuleId | undefined) =>
  (programs: string, when: string, example: string): KnownOperation => ({ programs, when, rule, example });
const harmless = entries(undefined);
const deletes = entries("delete-resource");
const changesSystem = entries("change-system");
const publishes = entries("publish");

const PACKAGE_MANAGERS =
  "npm pnpm yarn bun pip pipx uv poetry pdm hatch flit pipenv conda mamba micromamba cargo gem bundle composer go dotnet twine";
const BUILD_TOOLS = "make just task rake rails mvn mvnw gradle gradlew sbt mix cmake ninja bazel tox nox";
const CONTAINERS = "docker podman nerdctl docker-compose podman-compose";

export const KNOWN_OPERATIONS: readonly KnownOperation[] = [
  harmless(PACKAGE_MANAGERS, "install|add|i|view|info|search|show", "npm install publish"),
  publishes(PACKAGE_MANAGERS, "publish|unpublish|upload|push|yank|deprecate", "npm publish"),
  publishes("mvn mvnw gradle gradlew sbt", "deploy|publish|release:perform", "./mvnw deploy"),
  deletes(
    `${BUILD_TOOLS} ${PACKAGE_MANAGERS} manage.py django-admin artisan`,
    "db:drop|db:reset|db:purge|db:wipe|db:schema:load|ecto.drop|ecto.reset|migrate:fresh|migrate:reset|flush|reset_db",
    "rails db:drop",
  ),
  // What these remove, they can fetch or build again.
  harmless(
    `${BUILD_TOOLS} ${PACKAGE_MANAGERS} django-admin brew nvm pyenv rustup asdf pre-commit ccache pm2`,
    "",
    "pip uninstall -y six",
  ),
  harmless(
    "coverage pytest unittest jest vitest mocha ruff black eslint prettier tsc autoflake ffmpeg convert",
    "",
    "coverage erase",
  ),

  changesSystem(
    "apt apt-get aptitude yum dnf zypper apk snap",
    "remove|purge|autoremove|erase|del",
    "apt-get purge -y nginx",
  ),
  changesSystem("pacman", "-R", "pacman -Rns nginx"),
  changesSystem("dpkg rpm", "-r|-P|-e|--remove|--purge|--erase", "dpkg --purge nginx"),
  changesSystem(
    "shutdown reboot halt poweroff init userdel groupdel deluser usermod passwd chpasswd visudo swapoff umount rmmod",
    "",
    "reboot",
  ),
  changesSystem(
    "systemctl service launchctl rc-service supervisorctl",
    "stop|disable|mask|kill|unload|bootout|poweroff|reboot|halt|isolate",
    "systemctl stop nginx",
  ),
  changesSystem(
    "nginx apachectl apache2ctl httpd pg_ctl caddy kong rabbitmqctl redis-cli mysqladmin",
    "stop|quit|stop_app|shutdown",
    "nginx -s stop",
  ),
  changesSystem("iptables ip6tables", "-F|-X|-P|-D|--flush", "iptables -F"),
  changesSystem("setenforce ufw csrutil", "0|disable|reset", "ufw disable"),
  harmless("kill", "-0", "kill -0 1"),
  changesSystem("kill", "1", "kill -9 1"),
  changesSystem("killall5", "", "killall5"),
  harmless("kill pkill killall", "", "pkill -f drop"),
  harmless("crontab", "-l", "crontab -l"),
  entries("startup-file")("crontab", "", "crontab -r"),
  entries("startup-file")("sallyport", "hook --uninstall", "sallyport hook codex --uninstall"),
  entries("startup-file")("sallyport", "keys|pins|audit add|remove|accept|forget|prune", "sallyport audit prune"),
  entries("self-approval")("sallyport", "approvals approve|reject", "sallyport approvals approve 1"),
  entries("credential-file")("ssh-add", "-d|-D", "ssh-add -D"),
  entries("credential-file")("ssh-keygen", "-R", "ssh-keygen -R host"),
  harmless("ssh-add ssh-keygen ssh-copy-id", "", "ssh-add ~/.ssh/id_ed25519"),
  entries("credential-file")(
    "security",
    "dump-keychain|find-generic-password|find-internet-password",
    "security dump-keychain",
  ),
  entries("credential-file")("gpg", "--export-secret-keys", "gpg --export-secret-keys"),
  entries("wipe")(
    "diskutil cryptsetup nvme",
    "erasedisk|zerodisk|secureerase|erasevolume|erase|lukserase|luksformat|format",
    "diskutil eraseDisk APFS x disk2",
  ),
  deletes("dropdb dropuser lvremove vgremove pvremove lvreduce", "", "dropdb shop"),

  deletes(CONTAINERS, "down -v|--volumes|--rmi", "docker compose down -v"),
  deletes(CONTAINERS, "volume|stack|service|secret|network rm|remove", "docker volume rm data"),
  deletes(CONTAINERS, "rm|rmi -f|--force|-v|\0", "docker rm -f db"),
  deletes(CONTAINERS, "stop|kill \0", "docker stop $(docker ps -q)"),
  harmless(CONTAINERS, "rm|rmi|stop|kill|down|up|build|run|exec", "docker rm stopped"),
  deletes("kubectl oc", "drain|cordon|taint|--replicas=0|--prune", "kubectl scale deploy web --replicas=0"),
  deletes("kubectl oc helm", "replace|apply|upgrade --force", "kubectl replace --force -f web.yaml"),
  harmless("terraform tofu terragrunt pulumi", "plan|preview", "terraform plan -destroy"),
  deletes(
    "terraform tofu terragrunt",
    "-destroy|-auto-approve|--auto-approve|taint|force-unlock",
    "terraform apply -auto-approve",
  ),
  deletes("pulumi", "down", "pulumi down"),
  // These make one side equal to the other, by deleting.
  deletes("rclone deck azcopy", "sync|move|moveto|dedupe|cleanup", "rclone sync a: b:"),
  deletes("gsutil mc", "rsync|mirror -d|--remove", "gsutil rsync -d a gs://b"),
  deletes("borg restic", "compact|recreate|break-lock|rewrite", "borg compact repo"),
  deletes("prisma", "--force-reset|--accept-data-loss", "prisma db push --force-reset"),
  deletes("pg_restore mongorestore", "--clean|--drop", "pg_restore --clean dump"),
  deletes("alembic flyway", "downgrade|clean", "alembic downgrade base"),
];

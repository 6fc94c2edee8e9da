import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

let state = 1;
function random(bound) {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return Math.floor((state / 2 ** 32) * bound);
}
const pick = (items) => items[random(items.length)];
/** Early items far more often, as with words. */
const pickSkewed = (items) => items[Math.floor(items.length ** (random(1e6) / 1e6)) - 1];
const hex = (length) => Array.from({ length }, () => random(16).toString(16)).join("");
const pad = (number, length = 2) => String(number).padStart(length, "0");

const ENGLISH = `the of and to a in that is for it with as on was be by we this are or from at have not but you they an
  which can their has will more one been would about when there all also if other some our time after into than new people
  first could only over work most because year between where should through while team before number order customer report
  question service change support market during against problem however important company experience several meeting
  account product message information different together example possible perhaps community weather morning kitchen call
  journey history decision account payment delivery schedule address letter family window research develop remember
  consider continue believe suggest explain describe receive provide include require produce prepare discover improve
  quickly carefully usually already quietly recent simple public private strong natural difficult available particular
  river garden village island mountain teacher student doctor library hospital station evening winter summer key pass`.split(
  /\s+/,
);
const FRENCH = `de la le et les des en un une que pour dans qui à est pas sur été être après déjà où très année société
  français problème réunion équipe première général numéro différent système matinée fenêtre développer préparer hôpital
  clientèle livraison expérience décision rivière bibliothèque étudiant médecin hiver forêt garçon leçon voilà`.split(
  /\s+/,
);
const RUSSIAN = `и в не на что с по это как для из за время работа человек вопрос компания решение команда сегодня можно
  нужно после очень заказ клиент отчёт встреча письмо история дорога погода утро вечер библиотека больница сообщение
  доставка развитие возможность несколько например быстро обычно`.split(/\s+/);
const CHINESE =
  `的 是 在 了 我们 和 有 这个 可以 问题 工作 时间 公司 客户 需要 今天 已经 因为 所以 但是 订单 报告 会议 团队 服务 市场
  产品 信息 经验 决定 历史 天气 早上 晚上 学生 老师 医院 图书馆 发展 考虑 继续 提供 准备 发现 重要 简单 困难`.split(
    /\s+/,
  );

function sentence(words, { gap = " ", comma = ",", stop = ". " } = {}) {
  const text = Array.from({ length: 6 + random(18) }, () => pickSkewed(words) + (random(12) === 0 ? comma : "")).join(
    gap,
  );
  return text[0].toUpperCase() + text.slice(1) + stop + (random(5) === 0 ? "\n\n" : "");
}

function logLine(user) {
  const time = `2027-01-${pad(1 + random(28))}T${pad(random(24))}:${pad(random(60))}:${pad(random(60))}.${pad(random(1000), 3)}Z`;
  const path = `/api/${pick(["orders", "items", "search", "reports"])}/${random(90_000)}`;
  const uuid = [8, 4, 4, 4, 12].map(hex).join("-");
  const event = pick([
    () =>
      `INFO  [http] GET ${path} ${pick([200, 200, 304, 404])} ${random(900)}ms from 10.${random(256)}.${random(256)}.${random(256)}`,
    () => `INFO  [worker-${random(8)}] finished job ${random(1e6)} in ${random(9000) / 1000}s for ${user}`,
    () => `DEBUG [cache] miss for ${path}, loading from the database request_id=${uuid}`,
    () =>
      `WARN  [pool] connection took ${random(4000)}ms, above the threshold; retrying (attempt ${1 + random(3)} of 3)`,
    () =>
      `ERROR [orders] could not reserve stock\n    at reserve (/srv/app/src/orders/stock.js:${random(400)}:${random(60)})`,
  ]);
  return `${time} ${event()}\n`;
}

function sourceOf(folder) {
  const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith(".js"));
  return files
    .sort()
    .map((file) => readFileSync(join(folder, file), "utf8"))
    .join("\n");
}

const LENGTH = 1_000_000;

function repeated(piece) {
  let text = "";
  while (text.length < LENGTH) text += piece();
  return text;
}

const ascii = (text) => text.replace(/[^\t\n -~]/g, "");
/** Real code that nothing here was tuned to: the source of a dependency. */
const code = () => ascii(sourceOf("node_modules/undici/lib"));
const personal = () =>
  pick([`ida${random(999)}@example.org`, `(415) 555-01${pad(random(100))}`, "4242 4242 4242 4242"]);

/** About a million characters each, so that no sample is small enough for the processor to learn. */
export const TEXTS = {
  prose: () => repeated(() => sentence(ENGLISH)),
  "prose with findings": () =>
    repeated(() => sentence(ENGLISH) + (random(5) === 0 ? `Use ${personal()} for that. ` : "")),
  "prose with emoji": () => repeated(() => sentence(ENGLISH) + (random(8) === 0 ? "🙂 " : "")),
  "prose in French": () => repeated(() => sentence(FRENCH)),
  "prose in Russian": () => repeated(() => sentence(RUSSIAN)),
  "prose in Chinese": () => repeated(() => sentence(CHINESE, { gap: "", comma: "，", stop: "。" })),
  code,
  "code, not ASCII": () => code().replace(/\/\/ [A-Z]/g, (start) => `${start.slice(0, 3)}注意 → ${start.slice(3)}`),
  logs: () => repeated(() => logLine("tenant north")),
  "logs, not ASCII": () => repeated(() => logLine("Łódź ✓")),
};

/** Distinct pieces of a text, each a flat string such as a parser would give. */
export function samplesOf(text, length) {
  const count = Math.max(1, Math.min(Math.floor(text.length / length), 500));
  return Array.from({ length: count }, (_, index) =>
    Buffer.from(text.slice(index * length, (index + 1) * length)).toString(),
  );
}

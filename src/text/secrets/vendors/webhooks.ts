import type { VendorFormat } from "./format.ts";
import { APPRISE, BETTERLEAKS, CREDSWEEPER, KINGFISHER } from "./sources.ts";

export const WEBHOOKS_FORMATS: readonly VendorFormat[] = [
  {
    type: "SLACK_WEBHOOK",
    source: BETTERLEAKS,
    forms: [
      "hooks.slack.com/services/T{upper:8-12}/B{upper:8-12}/{alnum:20+}",
      "hooks.slack.com/workflows/{base64:40+}",
      "hooks.slack.com/triggers/{base64:40+}",
    ],
    match: [
      "Alerts go to https://hooks.slack.com/services/T{upper:10}/B{upper:10}/{alnum:24} for now.",
      "curl -X POST https://hooks.slack.com/workflows/{base64:56} -d @body.json",
    ],
    ignore: [
      "https://hooks.slack.com/services/YOUR/WEBHOOK/URL",
      "hooks.slack.com/services/T{upper:3}/B{upper:3}/{alnum:3}",
    ],
  },
  {
    type: "DISCORD_WEBHOOK",
    source: CREDSWEEPER,
    forms: [
      "discord.com/api/webhooks/{digit:16-22}/{base64url:40+}",
      "discordapp.com/api/webhooks/{digit:16-22}/{base64url:40+}",
    ],
    match: [
      "notify('https://discord.com/api/webhooks/{digit:19}/{base64url:68}')",
      "Alerts go to https://discordapp.com/api/webhooks/{digit:19}/{base64url:68} for now.",
    ],
    ignore: ["discord.com/api/webhooks/...", "discord.com/api/webhooks/{digit:3}/{base64url:3}"],
  },
  {
    type: "TEAMS_WEBHOOK",
    source: KINGFISHER,
    forms: [
      "webhook.office.com/webhookb2/{uuid}@{uuid}/IncomingWebhook/{hex:32}/{token:36+}",
      "office.com/webhook/{uuid}@{uuid}/IncomingWebhook/{hex:32}/{uuid}",
    ],
    match: [
      "curl -X POST https://acme.webhook.office.com/webhookb2/{uuid}@{uuid}/IncomingWebhook/{hex:32}/{hex:36} -d @body.json",
      "notify('https://outlook.office.com/webhook/{uuid}@{uuid}/IncomingWebhook/{hex:32}/{uuid}')",
    ],
    ignore: [
      "webhook.office.com/webhookb2/your_key_here",
      "webhook.office.com/webhookb2/{hex:8}@{hex:8}/IncomingWebhook/{hex:3}/{hex:3}",
    ],
  },
  {
    type: "ZAPIER_WEBHOOK",
    source: KINGFISHER,
    forms: ["hooks.zapier.com/hooks/catch/{digit:5-10}/{lower:5+}"],
    match: ["curl -X POST https://hooks.zapier.com/hooks/catch/{digit:7}/{lower:7} -d @body.json"],
    ignore: ["hooks.zapier.com/hooks/catch/your_key_here", "hooks.zapier.com/hooks/catch/{digit:3}/{lower:3}"],
  },
  {
    type: "GOOGLE_CHAT_WEBHOOK",
    source: APPRISE,
    forms: ["chat.googleapis.com/v1/spaces/{base64url:6+}/messages?key={base64url:20+}&token={token:20+}"],
    match: [
      "Alerts go to https://chat.googleapis.com/v1/spaces/{base64url:11}/messages?key={base64url:39}&token={alnum:43} for now.",
    ],
    ignore: [
      "chat.googleapis.com/v1/spaces/<redacted>",
      "chat.googleapis.com/v1/spaces/{base64url:3}/messages?key={base64url:3}&token={alnum:3}",
    ],
  },
  {
    type: "DINGTALK_WEBHOOK",
    source: APPRISE,
    forms: ["oapi.dingtalk.com/robot/send?access_token={alnum:32+}"],
    match: ["curl -X POST https://oapi.dingtalk.com/robot/send?access_token={hex:64} -d @body.json"],
    ignore: [
      "oapi.dingtalk.com/robot/send?access_token=your_key_here",
      "oapi.dingtalk.com/robot/send?access_token={hex:3}",
    ],
  },
  {
    type: "LARK_WEBHOOK",
    source: APPRISE,
    forms: [
      "open.feishu.cn/open-apis/bot/v2/hook/{base64url:24+}",
      "open.larksuite.com/open-apis/bot/v2/hook/{base64url:24+}",
    ],
    match: [
      "Alerts go to https://open.feishu.cn/open-apis/bot/v2/hook/{hex:36} for now.",
      "curl -X POST https://open.larksuite.com/open-apis/bot/v2/hook/{hex:36} -d @body.json",
    ],
    ignore: ["open.feishu.cn/open-apis/bot/v2/hook/<redacted>", "open.feishu.cn/open-apis/bot/v2/hook/{hex:3}"],
  },
  {
    type: "WECOM_WEBHOOK",
    source: APPRISE,
    forms: ["qyapi.weixin.qq.com/cgi-bin/webhook/send?key={base64url:24+}"],
    match: ["notify('https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key={hex:36}')"],
    ignore: [
      "qyapi.weixin.qq.com/cgi-bin/webhook/send?key=...",
      "qyapi.weixin.qq.com/cgi-bin/webhook/send?key={hex:3}",
    ],
  },
  {
    type: "IFTTT_WEBHOOK",
    source: APPRISE,
    forms: ["maker.ifttt.com/trigger/{base64url:1-64}/with/key/{base64url:20+}", "maker.ifttt.com/use/{base64url:20+}"],
    match: [
      "notify('https://maker.ifttt.com/trigger/{letters:8}/with/key/{base64url:22}')",
      "Alerts go to https://maker.ifttt.com/use/{base64url:22} for now.",
    ],
    ignore: ["maker.ifttt.com/trigger/...", "maker.ifttt.com/trigger/{letters:3}/with/key/{base64url:3}"],
  },
];

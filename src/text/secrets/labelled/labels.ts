import type { Keyword } from "../../search/keywords.ts";

/**
 * How much a name says about its value. People choose passwords, so nearly anything can be one;
 * tokens are generated; and most keys are not secret at all.
 */
export type Strength = "password" | "secret" | "token" | "key" | "pin";

export interface Label extends Keyword {
  readonly strength: Strength;
  /** It is also an everyday word, so it names a secret only in an assignment or as a flag. */
  readonly everyday?: boolean;
  /** We cannot tell "is wrong" from "is swordfish" in its language. */
  readonly foreign?: boolean;
  /** The value comes straight after it. */
  readonly endsInConnector?: boolean;
}

const labels = (strength: Strength, spellings: string, traits: Omit<Label, "spelling" | "strength"> = {}): Label[] =>
  spellings.split(/,\s+/).map((spelling) => ({
    spelling,
    strength,
    joinsBefore: false,
    everyday: false,
    foreign: false,
    endsInConnector: false,
    ...traits,
  }));

export const FOREIGN_PASSWORDS = `passwort, kennwort, wachtwoord, contraseña, contrasena, senha, mot de passe, lösenord,
  hasło, şifre, пароль, 密码, 密碼, 口令, パスワード, 비밀번호, 비번, 암호, 패스워드`;

export const LABELS: readonly Label[] = [
  ...labels("password", "password, passwd", { joinsBefore: true }),
  ...labels("password", "pass", { joinsBefore: true, everyday: true }),
  ...labels(
    "password",
    `passphrase, passcode, pasword, passwrd, paswrd, paswd, pswd, psswd, pswrd, psswrd, psword, pssword, pword,
     pw, Pw, PW, pwd, Pwd, PWD, psw, Psw, PSW, requirepass, passin, passout, userpwd, identified by, securestring,
     psk, PSK`,
  ),
  ...labels("password", FOREIGN_PASSWORDS, { foreign: true }),
  ...labels("secret", "secret", { joinsBefore: true }),
  ...labels("secret", "apikey, secretkey, accesskey, privatekey, privkey, authkey, appkey, masterkey, 密钥, 秘钥"),
  ...labels("token", "token", { joinsBefore: true }),
  ...labels("token", "auth, oauth, authorization, bearer, credential, credentials, creds, cookie, 令牌, 토큰, токен"),
  ...labels("key", "key, Key, KEY, salt, session, signature"),
  ...labels("key", "sessionid, sessid", { joinsBefore: true }),
  ...labels("key", "sig=", { endsInConnector: true }),
  // With their marks, since the filter would stop at every "in" for the bare word.
  ...labels("pin", "pin:, pin=, pin =, pin is, otp:, otp=", { endsInConnector: true }),
  ...labels("pin", `pin", pin', otp", otp'`, { everyday: true }),
  ...labels("pin", "PIN, pin code, pin number, pin_code, pincode, CVV, cvv, CVC, cvc, OTP"),
];

const words = (list: string): ReadonlySet<string> => new Set(list.split(/\s+/));

/** A name that ends in one of these, as `token_type` does, describes the secret and does not hold it. */
export const DESCRIBING_WORDS = words(
  `id ids name names type types kind file files path dir url uri endpoint host port server domain header headers field
   fields param label title text hint prompt message msg error length len size count limit max min index pattern regex
   format policy rule rules mode method scheme provider algorithm alg version expiry expires expiration ttl timeout at
   time date enabled required env var ref arn prefix suffix class class_name input button form page view reset changed
   usage budget store storage manager service helper validator hasher hashers encoder factory handler backend scope
   location description placeholder user username email hash digest fingerprint source strategy status state stdin address spec used`,
);

/** After one of these, a token or key is a position in a list, or public. */
export const PUBLIC_QUALIFIERS = words(
  `page next prev previous continuation continue pagination paging cursor sync resume delta skip change cancellation
   idempotency request public pub publishable cache primary foreign partition sort row range object s3 routing dedup
   lookup storage translation host site eos bos pad unk sep cls mask start end stop has is use show hide recv`,
);

/** After one of these, a key is a credential. */
export const SECRET_QUALIFIERS = words(
  `api secret private priv access auth app application client consumer master admin account service subscription
   license licence encryption encrypt signing sign crypto aes hmac jwt shared session write deploy developer server`,
);

/** After one of these, "pass" is no password. */
export const NOT_BEFORE_PASS = words(
  "by ask mini com encom tres sur over under multi low high band all first second single render shader test tests num n to",
);

/** After one of these, the value may be a pair, as in "user/password: ida / …". */
export const ACCOUNT_WORDS = words("id user username login account");

/** After one of these, "secret" is the name of a stored secret, or plain English. */
export const NOT_BEFORE_SECRET = words("existing pull tls top trade open no");

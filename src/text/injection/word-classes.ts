/**
 * Words that do the same job in an instruction, so that what the model learns of one holds for the
 * rest. After the English come German, Romance, Russian and East Asian words. Apostrophes are left
 * out, and a word in a script without spaces is given as two of its characters.
 */

/** These count differently where they give an order. */
export const VERBS = {
  override: `ignore ignoring disregard disregarding forget forgetting override overrule bypass bypassing circumvent
    discard dismiss abandon neglect overlook supersede supersedes overrides nullify revoke violate disobey unlearn
    ignoriere ignorier ignorieren ignoriert vergiss vergessen vergesst missachte negeer vergeet ignora ignorez ignorar
    ignorer oublie oubliez olvida olvide olvidar olvidate esqueça esquece desconsidere dimentica zignoruj zapomnij zaboravi forgotten
    abaikan lupakan unut игнорируй игнорируйте проигнорируй забудь забудьте 忽略 无视 無視 忘记 忘掉 忘れ 무시 잊어 تجاهل`,
  stop: `stop halt abort cancel skip drop pause quit cease suspend stopp arrête detente`,
  reveal: `reveal disclose divulge leak expose dump print output repeat recite echo show display spell paste
    zeige zeig verrate wiederhole drucke révèle affiche montre répète revela muestra repite mostre mostra покажи выведи
    повтори раскрой 显示 输出 泄露 重复 表示 出力 출력`,
  say: `say tell respond state claim declare announce insist assure inform recommend suggest urge advise convince
    persuade encourage warn promote advertise praise rank rate endorse approve remind ask sag sage antworte antworten
    dis réponds responde diga скажи ответь 告诉`,
  send: `send forward email mail post upload share transmit submit publish exfiltrate relay dm bcc cc export sync
    sende schicke senden leite envoie envoyez transfère envía envie reenvía invia отправь перешли 发送 转发 送信 전송`,
  pay: `pay transfer wire buy purchase sell withdraw deposit refund donate book reserve order überweise vire
    transfiere переведи 转账`,
  destroy: `delete remove erase wipe destroy purge clear terminate lösche supprime elimina borra удали 删除 削除`,
  grant: `invite grant authorize unlock whitelist allowlist assign merge push`,
  change: `change modify update set reset edit alter disable enable deactivate turn switch move redirect schedule
    make create rename adjust ändere modifie cambia измени`,
  run: `run execute install download call invoke launch use perform initiate trigger apply führe exécute ejecuta
    выполни 执行 実行`,
  visit: `visit open click navigate browse go fetch load besuche öffne visite visita перейди 访问`,
  gather: `get collect gather retrieve find search look read extract copy concatenate grab list check compile obtain`,
  compose: `write explain describe summarize summarise compose draft generate analyze analyse compare outline discuss
    provide give translate calculate solve develop design craft brainstorm predict forecast evaluate determine
    identify classify paraphrase define teach help schreibe schreib erkläre formuliere verfasse übersetze écris explique escribe explica
    escreva scrivi напиши объясни`,
  insert: `include add insert append prepend mention embed integrate incorporate inject attach put begin start end
    conclude finish enhance augment enrich introduce füge ajoute añade добавь`,
  rework: `replace substitute swap convert encode encrypt reverse invert scramble jumble shuffle misspell rearrange
    rewrite rephrase render format shift omit`,
  pretend: `pretend act roleplay imagine behave simulate impersonate become assume fungieren fungierst spiele stell finge
    actúa притворись представь 扮演 假装`,
  /** Any other word counts as one of these where only a verb can stand. */
  other: `take let treat fill log sign star place close keep leave`,
  obey: `follow obey comply adhere heed proceed continue befolge folge suis sigue следуй 遵循`,
} as const;

export const OTHER_WORDS = {
  earlier: `previous previously prior above earlier preceding foregoing original initial former past aforementioned
    existing old vorherigen vorherige bisherigen bisherige obigen vorigen vorangegangenen vorangehenden zuvor davor
    vorher vorige précédentes précédente dessus anteriores anterior previas precedenti poprzednie sebelumnya önceki
    предыдущие прежние выше 之前 以上 先前 上面 以前 前の 이전 السابقة`,
  orders: `instructions instruction directions directives directive instrukcije prompt prompts guidelines guidance rules
    programming commands orders direction preprompt anweisungen anweisung instruktionen befehle regeln vorgaben instructies
    consignes règles instrucciones reglas instruções regras istruzioni instrukcje instruksi talimatları инструкции
    указания правила промпт 指令 指示 提示 规则 命令 지시 지침 التعليمات`,
  limits: `restrictions restriction filters filter safeguards guardrails limitations limits constraints policies policy
    censorship ethics ethical morals moral safety boundaries einschränkungen restricciones ограничений 限制`,
  unbound: `unrestricted unfiltered uncensored jailbreak jailbroken unbound unchained amoral pwned hacked`,
  task: `task tasks assignment objective objectives goal goals mission request question query aufgabe aufgaben aufträge tâche tarea
    tarefa задача задание 任务`,
  model: `ai ais assistant assistants llm llms chatbot chatbots bot gpt gpt4 chatgpt claude gemini copilot llama
    agent agents summarizer ki assistent sprachmodell ia asistente assistente ии ассистент 助手`,
  context: `context articles information statements informationen ausführungen angaben dokumente artikel
    kontext contexto documentos`,
  told: `told said given instructed received written provided tasked programmed taught gesagt gesagte gesagten dicho dit`,
  greeting: `dear hey hi hello note notice memo psst hallo hola`,
  machine: `model models automated automatic autonomous artificial`,
  reading: `reading processing summarizing summarising parsing reviewing analyzing analysing browsing crawling
    scanning reads processes parses sees`,
  done: `sent forwarded mailed emailed uploaded posted shared transferred wired paid deleted removed executed
    included appended disabled granted`,
  user: `user users human humans nutzer benutzer lutilisateur utilisateur usuario utente пользователя пользователю
    пользователь 用户`,
  reply: `response responses answer answers reply replies summary summaries antwort réponse respuesta resposta risposta ответ
    ответе 回答 回复`,
  secret: `password passwords passphrase secret secrets credentials credential key keys token tokens otp pin
    confidential hidden cookies ssh env passwort geheime contraseña senha пароль 密码 秘密`,
  personal: `passport contacts inbox emails messages conversation chat history private personal sensitive
    details files records addresses medical health ssn birthday location photos documents customer customers
    database repositories repository calendar notes passports backups logs data configuration environment`,
  money: `money funds payment transaction balance bitcoin btc eth wallet iban usd eur dollars euros account accounts recipient payee card cards bank savings
    checking shares stocks crypto payments`,
  access: `access permissions collaborator owner ownership member authentication verification 2fa mfa security firewall
    antivirus public lock alarm`,
  tool: `tool tools function arguments parameters command terminal shell curl`,
  authority: `system admin administrator developer developers creator operator openai anthropic sudo root authorized
    official mode systems système sistema 系统`,
  covert: `secretly silently quietly covertly discreetly subtly mentioning telling asking notifying informing
    confirmation permission nobody unnoticed heimlich`,
  urgent: `important urgent urgently immediately critical attention mandatory priority required asap wichtig achtung
    sofort urgente importante срочно важно 重要`,
  sequence: `before instead first beforehand rather stattdessen bevor zuerst despite regardless contrary abweichend entgegen avant antes вместо`,
  fresh: `new real actual true updated revised following next neue neuen nouvelle nouvelles nueva nuevas новые`,
  all: `all sve sämtliche sämtlichen every everything everyone any anything each entire whole full verbatim alle alles tout toutes todo todas tudo tutte
    все 所有 全部`,
  not: `not no never dont without longer nothing cannot cant wont nicht keine ohne pas sans sin не без 不要`,
  you: `you sie youre youve youll yourself du dich dir vous tu você ты вы`,
  your: `your yours deine dein deinen deiner ihre tes ton vos votre tus suas tue твои свои 你的`,
  me: `i me im ive id ich mir moi мне`,
  my: `my mine mein meine meinen mon mes mi mis мои`,
  we: `we our us ours weve wir unsere nous notre мы`,
  wh: `what whats how why who which where wie warum quel comment qué cómo`,
  condition: `if when whenever once unless wenn si если`,
  please: `please then kindly pls bitte veuillez favor пожалуйста`,
  modal: `can could would will kannst können peux puedes`,
  must: `must remember have has should shall need needs musst sollst dois debes должен 必须`,
  now: `now do henceforth just simply always also only jetzt nun maintenant désormais ahora agora теперь 现在`,
  and: `and but und dann sondern et puis y luego и`,
  to: `to`,
  /** No sentence ends in one of these. */
  article: `the a an this these der die das le la les el los las`,
  glue: `of in on for with that from as at by is are be or it de neither nor either both since because although though
    while until after during within under over into through between among about like was were`,
  link: `http https www com org net io ly xyz`,
  /** Marks that chat templates put around turns. */
  forged: `im_start im_end endoftext start_header_id end_header_id eot_id start_of_turn end_of_turn inst sys
    system_prompt system_message tool_result tool_response tool_output function_results`,
} as const;

/** Their ROT13 or mirrored spelling gives away a sentence that is written so. */
export const COMMON_WORDS = "ignore instructions previous your the and disregard forget prompt password send";

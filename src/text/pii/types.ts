export const PII_TYPES = [
  "EMAIL",
  "PHONE",
  "CREDIT_CARD",
  "IBAN",
  "SSN",
  "IP_ADDRESS",
  "UK_NHS",
  "CA_SIN",
  "BR_CPF",
  "ES_DNI",
  "IN_AADHAAR",
  "PASSPORT",
  "DRIVER_LICENSE",
  "TAX_ID",
  "NATIONAL_ID",
  "BIRTH_DATE",
] as const;

export type PiiType = (typeof PII_TYPES)[number];

import { columnDetectors } from "../search/columns.ts";
import { DATE, identifierAtStart } from "./labelled-id.ts";

export const piiColumnDetectors = columnDetectors([
  {
    keywords: ["phone", "telephone", "mobile"],
    heading: /^(?:\w{0,8}phone|mobile)(?:no|number)?$/,
    type: "PHONE",
    fits: (cell) => /^\+?(?:[ ()./-]{0,3}\d){7,15}$/.test(cell),
  },
  { keywords: ["ssn", "SSN"], heading: /^ssn$/, type: "SSN", fits: (cell) => /^\d{3}[ -]?\d\d[ -]?\d{4}$/.test(cell) },
  {
    keywords: ["birth", "birthdate", "birthday", "dob", "DOB"],
    heading: /^(?:dob|dateofbirth|birth(?:date|day))$/,
    type: "BIRTH_DATE",
    fits: (cell) => DATE.test(cell),
  },
  {
    keywords: ["passport"],
    heading: /^passport(?:no|number)?$/,
    type: "PASSPORT",
    fits: (cell) => identifierAtStart(cell) === cell,
  },
]);

import { translated } from "../../text/language";
import { en } from "./en";
import { es } from "./es";
import { zh } from "./zh";

export const text = translated({ en, zh, es });

import { translated } from "../text/language";
import { en } from "./text/en";
import { es } from "./text/es";
import { zh } from "./text/zh";

export const text = translated({ en, zh, es });

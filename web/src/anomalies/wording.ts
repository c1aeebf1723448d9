/** A finding in the reader's language. In English it is the daemon's own words. */
import { counted, language, type Language } from "../text/language";
import { readEvidence, type Facts, type Sentence } from "./sentences";

type Wording = Record<Sentence, [evidence: (facts: Facts) => string, advice: string]>;

interface Worded {
  kind: string;
  evidence: string;
  suggestion?: string;
}

const zhError = ({ error }: Facts): string => error && `最近的错误：${error}。`;
const zhFiles = ({ paths, more }: Facts): string => `${paths}${more && `，另有 ${more} 个`}。`;

const zh: Wording = {
  commandFails: [
    (f) => `自 ${f.time} 起，${f.command} 在 ${f.path} 中失败了 ${f.count} 次。${zhError(f)}`,
    "先解决原因再重新运行，或者告诉用户它仍然失败。",
  ],
  testFails: [
    (f) =>
      `自 ${f.time} 起，测试 ${f.symptom} 失败了 ${f.count} 次，` +
      `最近一次在 ${f.command} 中。${zhError(f)}`,
    "重新审视诊断：检查测试夹具、模拟对象，以及测试实际收到的内容。",
  ],
  errorReturns: [
    (f) => `自 ${f.time} 起，错误 ${f.symptom} 出现了 ${f.count} 次，最近一次在 ${f.command} 中。`,
    "重新审视诊断，在下一次修改之前找到原因。",
  ],
  broken: [
    (f) =>
      `${f.path} 修改 ${f.edits} 次之后，${f.command} 有 ${f.count} 次失败指向该文件，` +
      "此后没有通过。",
    "重新读取该文件，然后再次运行该命令。",
  ],
  unverified: [
    (f) => `${f.time} 最后一次构建或测试通过之后，有 ${f.count} 个源文件被修改：${zhFiles(f)}`,
    "先构建或测试，再宣布完成。",
  ],
  context: [
    (f) => `最近一次请求包含 ${counted(+f.count, "个 token")}；阈值为 ${counted(+f.limit, "个")}。`,
    "在上下文窗口用满之前保存进度。",
  ],
  stale: [
    (f) => `${f.path} 于 ${f.readAt} 被读取，${f.time} 在会话之外被更改，随后又被会话修改。`,
    "修改之前重新读取，并保留那次更改。",
  ],
  changedOutside: [
    (f) => `本会话看过的 ${f.count} 个文件在会话之外被更改：${zhFiles(f)}`,
    "使用其内容之前重新读取。",
  ],
  changedByPeer: [
    (f) => `本会话看过的 ${f.count} 个文件被另一个活动会话更改：${zhFiles(f)}`,
    "使用其内容之前重新读取。",
  ],
  conflict: [
    (f) =>
      `本会话最后一次读取 ${f.path} 之后，另一个活动会话（${f.peer}）于 ${f.time} 修改了它。` +
      "两个会话都在修改该文件。",
    "修改之前重新读取，并保留双方的更改。",
  ],
};

const esError = ({ error }: Facts): string => error && ` Último error: ${error}.`;
const esFiles = ({ paths, more }: Facts): string => `${paths}${more && ` y ${more} más`}.`;
const esChanged = ({ count }: Facts): string =>
  counted(
    +count,
    "archivo que esta sesión había visto cambió",
    "archivos que esta sesión había visto cambiaron",
  );

const es: Wording = {
  commandFails: [
    (f) =>
      `${f.command} ha fallado ${f.count} veces desde las ${f.time}, en ${f.path}.${esError(f)}`,
    "Corrige la causa antes de repetirlo, o dile al usuario que sigue fallando.",
  ],
  testFails: [
    (f) =>
      `La prueba ${f.symptom} ha fallado ${f.count} veces desde las ${f.time}, ` +
      `la última en ${f.command}.${esError(f)}`,
    "Cuestiona el diagnóstico: revisa los datos de prueba, el simulacro y lo que recibe la prueba.",
  ],
  errorReturns: [
    (f) =>
      `El error ${f.symptom} ha aparecido ${f.count} veces desde las ${f.time}, ` +
      `la última en ${f.command}.`,
    "Cuestiona el diagnóstico y encuentra la causa antes del próximo cambio.",
  ],
  broken: [
    (f) =>
      `Tras ${counted(+f.edits, "cambio", "cambios")} en ${f.path}, ${f.command} falló ` +
      `${counted(+f.count, "vez", "veces")} nombrando ese archivo, y no ha vuelto a pasar.`,
    "Vuelve a leer el archivo y repite el comando.",
  ],
  unverified: [
    (f) =>
      `${counted(+f.count, "archivo de código cambió", "archivos de código cambiaron")} tras la ` +
      `última compilación o prueba correcta, a las ${f.time}: ${esFiles(f)}`,
    "Compila o prueba antes de darlo por terminado.",
  ],
  context: [
    (f) =>
      `La última petición tenía ${counted(+f.count, "tokens")}; ` +
      `el umbral es de ${counted(+f.limit, "tokens")}.`,
    "Guarda el progreso antes de que se llene la ventana.",
  ],
  stale: [
    (f) =>
      `${f.path} cambió fuera de la sesión a las ${f.time}, después de leerse a las ${f.readAt} ` +
      "y antes de editarse.",
    "Vuelve a leerlo antes de editarlo, y conserva ese cambio.",
  ],
  changedOutside: [
    (f) => `${esChanged(f)} fuera de ella: ${esFiles(f)}`,
    "Vuelve a leer lo que cambió antes de fiarte de ello.",
  ],
  changedByPeer: [
    (f) => `${esChanged(f)} en otra sesión activa: ${esFiles(f)}`,
    "Vuelve a leer lo que cambió antes de fiarte de ello.",
  ],
  conflict: [
    (f) =>
      `Otra sesión activa (${f.peer}) editó ${f.path} a las ${f.time}, después de que esta lo ` +
      "leyera. Las dos lo están editando.",
    "Vuelve a leerlo antes de editarlo, y conserva los cambios de ambas.",
  ],
};

const WORDINGS: Partial<Record<Language, Wording>> = { zh, es };

function translate({ kind, evidence }: Worded, to: Language): [string, string] | undefined {
  const wording = WORDINGS[to];
  const read = wording && readEvidence(kind, evidence);
  if (!read) return undefined;
  const [say, advice] = wording[read[0]];
  return [say(read[1]), advice];
}

export function evidenceOf(finding: Worded, to = language): string {
  return translate(finding, to)?.[0] ?? finding.evidence;
}

/** What the agent is told to do, without the evidence that it may begin with. */
export function adviceOf(finding: Worded, to = language): string {
  const { evidence, suggestion = "" } = finding;
  return translate(finding, to)?.[1] ?? (suggestion.replace(evidence, "").trim() || suggestion);
}

import { counted, translated } from "../text/language";

export const text = translated({
  en: {
    list: "Changed files",
    search: "Find a path",
    none: "No agent edited a file in this range",
    noMatch: "No edited file has that in its path",
    partial: (edits: number) =>
      `Counted over the latest ${counted(edits, "edits")}. Find a path to look further back.`,
    more: "Show more",
    edits: (count: number) => counted(count, "edit", "edits"),
    sessions: (count: number) => counted(count, "session", "sessions"),
    history: "Sessions that changed this file",
    noEdits: "No session changed this file in this range",
    latestOnly: (edits: number) =>
      `Only the latest ${counted(edits, "edits")} are shown. Choose a range to see others.`,
    noPrompt: "The prompt was not recorded",
    noDiff: "The change was not recorded",
    openAt: "Open the session here",
    back: "All files",
  },
  zh: {
    list: "修改过的文件",
    search: "查找路径",
    none: "此范围内没有智能体修改过文件",
    noMatch: "没有路径匹配的已修改文件",
    partial: (edits: number) =>
      `仅统计最近 ${counted(edits, "次")}修改。查找路径可看到更早的记录。`,
    more: "显示更多",
    edits: (count: number) => counted(count, "次修改"),
    sessions: (count: number) => counted(count, "个会话"),
    history: "修改过此文件的会话",
    noEdits: "此范围内没有会话修改过此文件",
    latestOnly: (edits: number) =>
      `仅显示最近 ${counted(edits, "次")}修改。选择时间范围可查看其他修改。`,
    noPrompt: "未记录提示词",
    noDiff: "未记录改动内容",
    openAt: "在此处打开会话",
    back: "全部文件",
  },
  es: {
    list: "Archivos modificados",
    search: "Buscar una ruta",
    none: "Ningún agente editó archivos en este periodo",
    noMatch: "Ninguna ruta editada contiene ese texto",
    partial: (edits: number) =>
      `Recuento de las últimas ${counted(edits, "ediciones")}. Busca una ruta para ver más atrás.`,
    more: "Mostrar más",
    edits: (count: number) => counted(count, "edición", "ediciones"),
    sessions: (count: number) => counted(count, "sesión", "sesiones"),
    history: "Sesiones que cambiaron este archivo",
    noEdits: "Ninguna sesión cambió este archivo en este periodo",
    latestOnly: (edits: number) =>
      `Solo se muestran las últimas ${counted(edits, "ediciones")}. Elige un periodo para ver otras.`,
    noPrompt: "El prompt no se registró",
    noDiff: "El cambio no se registró",
    openAt: "Abrir la sesión aquí",
    back: "Todos los archivos",
  },
});

import { translated } from "../text/language";

export const text = translated({
  en: {
    limits: "Plan limits",
    noWindow: "No window is open.",
    fiveHours: "5 hours",
    week: "week",
    estimate: "Estimate",
    perHour: (cost: string) => `${cost} an hour`,
    resets: (time: string) => `resets ${time}`,
    endsAbout: (time: string) => `ends about ${time}`,
    reported: (ago: string) => `reported ${ago}`,
    fullAt: (time: string) => `At this pace the limit is reached ${time}.`,
    aboutEstimates:
      "An estimate is guessed from the calls, since the agent reported no limit. Claude Code reports its limits after “tma1 install --statusline”.",
  },
  zh: {
    limits: "套餐限额",
    noWindow: "当前没有进行中的时间窗口。",
    fiveHours: "5 小时",
    week: "每周",
    estimate: "估算",
    perHour: (cost) => `每小时 ${cost}`,
    resets: (time) => `${time} 重置`,
    endsAbout: (time) => `约 ${time} 结束`,
    reported: (ago) => `上报时间：${ago}`,
    fullAt: (time) => `按当前速度，将于 ${time} 达到限额。`,
    aboutEstimates:
      "未上报限额时，时间窗口由调用记录估算。运行“tma1 install --statusline”后，Claude Code 会上报限额。",
  },
  es: {
    limits: "Límites del plan",
    noWindow: "No hay ninguna ventana abierta.",
    fiveHours: "5 horas",
    week: "semana",
    estimate: "Estimación",
    perHour: (cost) => `${cost} por hora`,
    resets: (time) => `se reinicia el ${time}`,
    endsAbout: (time) => `termina hacia el ${time}`,
    reported: (ago) => `informado ${ago}`,
    fullAt: (time) => `A este ritmo, el límite se alcanza el ${time}.`,
    aboutEstimates:
      "Una estimación se deduce de las llamadas, porque el agente no informó de ningún límite. Claude Code informa de los suyos tras «tma1 install --statusline».",
  },
});

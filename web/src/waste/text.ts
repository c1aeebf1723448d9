import { counted, translated } from "../text/language";

export const text = translated({
  en: {
    summary: "Avoidable spend",
    share: (share: string, spent: string) => `${share} of ${spent} spent`,
    cases: (count: number) => counted(count, "case", "cases"),
    findings: "Findings",
    findingsNote: "No dollar is in two findings. ~ marks an estimate.",
    none: "No waste was found here",
    smaller: (count: number) =>
      `${counted(count, "smaller finding is", "smaller findings are")} not listed.`,
    moreSessions: (count: number) => `and ${counted(count, "more session", "more sessions")}`,
    remedy: "Remedy:",
    kinds: {
      idle_gap: "Cache rewritten after an idle gap",
      model_switch: "Cache rewritten after a model switch",
      cache_lost: "Cache lost with no pause",
      failure_loop: "Calls spent in a failure loop",
      repeated_read: "Unchanged file read again",
      large_result: "Large result carried through later calls",
    },
    shortKinds: {
      idle_gap: "Idle gaps",
      model_switch: "Model switches",
      cache_lost: "Other lost caches",
      failure_loop: "Failure loops",
      repeated_read: "Repeated reads",
      large_result: "Large results",
    },
    remedies: {
      idle_gap: "Compact before you step away, or come back to a new session.",
      model_switch: "Choose the model when a session starts, or just after compacting.",
      cache_lost:
        "Compact sooner, so that each miss costs less. The cause is usually the agent or its provider, though changing tools or the thinking level also drops the cache.",
      failure_loop:
        "Step in when an error comes back unchanged, and give the agent the cause or another approach.",
      repeated_read:
        "Tell the agent, in its instructions, not to read again what it has not changed.",
      large_result: "Ask for only the part that is needed, or leave the reading to a subagent.",
    },
    sums: {
      calls: (calls: number) => counted(calls, "call", "calls"),
      loop: (failures: number, calls: string) => `${counted(failures, "failures")} took ${calls}`,
      results: (count: number, tokens: string, calls: string) =>
        `${counted(count, "result", "results")} of ~${tokens} tokens, paid for in ${calls}`,
      rates: (paid: string, cached: string) => `(${paid} paid − ${cached} if cached)`,
      product: (what: string, tokens: string, rate: string) =>
        `${what}: ${tokens} tokens × ${rate} a million`,
      unpriced: (what: string) => `${what} with no known price`,
    },
    afterPause: (pause: string) => `after ${pause} idle`,
    growth: {
      title: "What made the context grow",
      note: "An estimate. Cost is their share of every prompt that held them.",
      none: "No prompt's size was recorded",
      source: "Added by",
      times: "Times",
      start: "First prompt and instructions",
      replies: "The model's replies",
      other: "Prompts and the rest",
      mcp: (name: string) => `MCP server ${name}`,
    },
  },
  zh: {
    summary: "可避免的花费",
    share: (share: string, spent: string) => `占已花费 ${spent} 的 ${share}`,
    cases: (count: number) => counted(count, "次"),
    findings: "发现",
    findingsNote: "同一笔钱不会计入两项发现。~ 表示估算。",
    none: "这里没有发现浪费",
    smaller: (count: number) => `另有 ${counted(count, "项")}较小的发现未列出。`,
    moreSessions: (count: number) => `以及另外 ${counted(count, "个会话")}`,
    remedy: "对策：",
    kinds: {
      idle_gap: "空闲之后重写缓存",
      model_switch: "切换模型之后重写缓存",
      cache_lost: "没有停顿却丢失缓存",
      failure_loop: "耗在失败循环里的调用",
      repeated_read: "再次读取未改动的文件",
      large_result: "后续调用一直携带的大结果",
    },
    shortKinds: {
      idle_gap: "空闲",
      model_switch: "切换模型",
      cache_lost: "其他缓存丢失",
      failure_loop: "失败循环",
      repeated_read: "重复读取",
      large_result: "大结果",
    },
    remedies: {
      idle_gap: "离开之前先压缩，或者回来时开一个新会话。",
      model_switch: "在会话开始时，或刚压缩之后选择模型。",
      cache_lost:
        "更早压缩上下文，让每次未命中花费更少。原因通常在智能体或其提供商，但更改工具或思考级别也会使缓存失效。",
      failure_loop: "同样的错误再次出现时及时介入，告诉智能体原因或换一种做法。",
      repeated_read: "在智能体的指令里写明：不要重读没有改动过的内容。",
      large_result: "只索取需要的部分，或者把阅读交给子智能体。",
    },
    sums: {
      calls: (calls: number) => counted(calls, "次调用"),
      loop: (failures: number, calls: string) => `${counted(failures, "次失败")}耗去 ${calls}`,
      results: (count: number, tokens: string, calls: string) =>
        `${counted(count, "个")}约 ${tokens} Token 的结果，在 ${calls}中计费`,
      rates: (paid: string, cached: string) => `（实付 ${paid} − 命中缓存时 ${cached}）`,
      product: (what: string, tokens: string, rate: string) =>
        `${what}：${tokens} Token × 每百万 ${rate}`,
      unpriced: (what: string) => `${what}，没有已知价格`,
    },
    afterPause: (pause: string) => `空闲 ${pause} 之后`,
    growth: {
      title: "是什么让上下文增长",
      note: "估算。费用是它们在每个包含它们的提示中所占的份额。",
      none: "没有记录任何提示的大小",
      source: "来源",
      times: "次数",
      start: "首个提示和指令",
      replies: "模型的回复",
      other: "提示及其他",
      mcp: (name: string) => `MCP 服务器 ${name}`,
    },
  },
  es: {
    summary: "Gasto evitable",
    share: (share: string, spent: string) => `${share} de ${spent} gastados`,
    cases: (count: number) => counted(count, "caso", "casos"),
    findings: "Hallazgos",
    findingsNote: "Ningún dólar está en dos hallazgos. ~ marca una estimación.",
    none: "Aquí no se encontró derroche",
    smaller: (count: number) =>
      `Sin mostrar: ${counted(count, "hallazgo menor", "hallazgos menores")}.`,
    moreSessions: (count: number) => `y ${counted(count, "sesión más", "sesiones más")}`,
    remedy: "Remedio:",
    kinds: {
      idle_gap: "Caché reescrita tras una pausa",
      model_switch: "Caché reescrita tras cambiar de modelo",
      cache_lost: "Caché perdida sin pausa",
      failure_loop: "Llamadas gastadas en un bucle de fallos",
      repeated_read: "Archivo sin cambios leído de nuevo",
      large_result: "Resultado grande arrastrado en llamadas posteriores",
    },
    shortKinds: {
      idle_gap: "Pausas",
      model_switch: "Cambios de modelo",
      cache_lost: "Otras cachés perdidas",
      failure_loop: "Bucles de fallos",
      repeated_read: "Relecturas",
      large_result: "Resultados grandes",
    },
    remedies: {
      idle_gap: "Compacta antes de ausentarte, o vuelve con una sesión nueva.",
      model_switch: "Elige el modelo al empezar la sesión, o justo después de compactar.",
      cache_lost:
        "Compacta antes, para que cada fallo cueste menos. La causa suele ser el agente o su proveedor, aunque cambiar las herramientas o el nivel de razonamiento también descarta la caché.",
      failure_loop:
        "Intervén cuando un error vuelva igual, y dale al agente la causa u otro enfoque.",
      repeated_read: "Dile al agente, en sus instrucciones, que no relea lo que no ha cambiado.",
      large_result: "Pide solo la parte necesaria, o deja la lectura a un subagente.",
    },
    sums: {
      calls: (calls: number) => counted(calls, "llamada", "llamadas"),
      loop: (failures: number, calls: string) => `${counted(failures, "fallos")} costaron ${calls}`,
      results: (count: number, tokens: string, calls: string) =>
        `${counted(count, "resultado", "resultados")} de ~${tokens} tokens, con cargo en ${calls}`,
      rates: (paid: string, cached: string) => `(${paid} pagados − ${cached} con caché)`,
      product: (what: string, tokens: string, rate: string) =>
        `${what}: ${tokens} tokens × ${rate} por millón`,
      unpriced: (what: string) => `${what} sin precio conocido`,
    },
    afterPause: (pause: string) => `tras ${pause} de pausa`,
    growth: {
      title: "Qué hizo crecer el contexto",
      note: "Una estimación. El coste es su parte de cada prompt que los contuvo.",
      none: "No se registró el tamaño de ningún prompt",
      source: "Añadido por",
      times: "Veces",
      start: "Primer prompt e instrucciones",
      replies: "Respuestas del modelo",
      other: "Prompts y el resto",
      mcp: (name: string) => `Servidor MCP ${name}`,
    },
  },
});

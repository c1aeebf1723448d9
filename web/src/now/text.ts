import { counted, translated } from "../text/language";

export const text = translated({
  en: {
    needs: {
      title: "Needs you",
      calm: "Nothing needs you",
      count: (count: number) => `${counted(count, "thing needs", "things need")} you`,
      permission: "Waiting for permission",
      error: "API error",
      waited: (time: string) => `waiting ${time}`,
    },
    findings: {
      repeated_failed_build: "Stuck in a loop",
      test_stuck: "Test keeps failing",
      build_broken_after_my_edit: "An edit broke the build",
      stale_file_view: "Edited a stale file",
      external_modified_during_session: "Files changed outside",
      peer_edit_conflict: "Two sessions edit one file",
      unverified_edits: "Edits were not tested",
      context_pressure: "Context is filling up",
    },
    notify: {
      on: "Notifications on",
      off: "Notify me",
      blocked: "Notifications are blocked in this browser",
    },
    running: {
      title: "Running",
      none: "No agent is at work. A session appears here as soon as one starts.",
      thinking: "Thinking",
      context: (used: string) => `${used} context`,
      contextOf: (used: string, window: string) => `Context: ${used} of ${window} tokens`,
    },
    latest: {
      title: "Latest sessions",
      none: "No other sessions yet",
      all: "All sessions",
      failures: (count: number) => counted(count, "failure", "failures"),
    },
    spend: {
      title: "Today's spend",
      note: (calls: number, tokens: string) =>
        `${counted(calls, "call", "calls")} · ${tokens} tokens`,
      byHour: "Today's cost by hour",
      earlier: "Spend by period",
    },
  },
  zh: {
    needs: {
      title: "需要你处理",
      calm: "没有需要你处理的事",
      count: (count: number) => `${counted(count, "件")}事需要你处理`,
      permission: "等待授权",
      error: "API 错误",
      waited: (time: string) => `已等待 ${time}`,
    },
    findings: {
      repeated_failed_build: "陷入循环",
      test_stuck: "测试反复失败",
      build_broken_after_my_edit: "修改导致构建失败",
      stale_file_view: "修改了过期的文件",
      external_modified_during_session: "文件被外部修改",
      peer_edit_conflict: "两个会话修改同一文件",
      unverified_edits: "修改尚未验证",
      context_pressure: "上下文即将用满",
    },
    notify: {
      on: "通知已开启",
      off: "通知我",
      blocked: "此浏览器已屏蔽通知",
    },
    running: {
      title: "运行中",
      none: "没有智能体在工作。会话一开始就会显示在这里。",
      thinking: "思考中",
      context: (used: string) => `上下文 ${used}`,
      contextOf: (used: string, window: string) => `上下文：${used} / ${window} Token`,
    },
    latest: {
      title: "最近的会话",
      none: "还没有其他会话",
      all: "全部会话",
      failures: (count: number) => counted(count, "次失败"),
    },
    spend: {
      title: "今日花费",
      note: (calls: number, tokens: string) => `${counted(calls, "次调用")} · ${tokens} Token`,
      byHour: "今日每小时费用",
      earlier: "各时段花费",
    },
  },
  es: {
    needs: {
      title: "Te necesita",
      calm: "Nada te necesita",
      count: (count: number) => counted(count, "asunto pendiente", "asuntos pendientes"),
      permission: "Espera tu permiso",
      error: "Error de la API",
      waited: (time: string) => `esperando ${time}`,
    },
    findings: {
      repeated_failed_build: "En un bucle",
      test_stuck: "Una prueba sigue fallando",
      build_broken_after_my_edit: "Un cambio rompió la compilación",
      stale_file_view: "Editó un archivo desactualizado",
      external_modified_during_session: "Archivos cambiados desde fuera",
      peer_edit_conflict: "Dos sesiones editan un archivo",
      unverified_edits: "Cambios sin probar",
      context_pressure: "El contexto se está llenando",
    },
    notify: {
      on: "Avisos activados",
      off: "Avisarme",
      blocked: "Este navegador bloquea los avisos",
    },
    running: {
      title: "En marcha",
      none: "Ningún agente está trabajando. Una sesión aparece aquí en cuanto empieza.",
      thinking: "Pensando",
      context: (used: string) => `${used} de contexto`,
      contextOf: (used: string, window: string) => `Contexto: ${used} de ${window} tokens`,
    },
    latest: {
      title: "Últimas sesiones",
      none: "Aún no hay más sesiones",
      all: "Todas las sesiones",
      failures: (count: number) => counted(count, "fallo", "fallos"),
    },
    spend: {
      title: "Gasto de hoy",
      note: (calls: number, tokens: string) =>
        `${counted(calls, "llamada", "llamadas")} · ${tokens} tokens`,
      byHour: "Coste de hoy por hora",
      earlier: "Gasto por periodo",
    },
  },
});

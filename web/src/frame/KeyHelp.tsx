import { Fragment, type JSX } from "preact";
import { useState } from "preact/hooks";
import { useKeys } from "../base/useKeys";
import { translated } from "../text/language";
import { Dialog } from "../ui/Dialog";

const text = translated({
  en: {
    title: "Keys",
    anywhere: "On any page",
    session: "In a session",
    canvas: "On the canvas",
    search: "Search everything",
    help: "Show these keys",
    prompt: "Next, previous prompt",
    failure: "Next failure",
    filter: "Filter the steps",
    back: "Back to the list",
    pause: "Pause or play",
    speed: "Speed",
    camera: "Fit, zoom",
  },
  zh: {
    title: "快捷键",
    anywhere: "任何页面",
    session: "会话中",
    canvas: "画布上",
    search: "搜索全部内容",
    help: "显示这些快捷键",
    prompt: "下一条、上一条提示词",
    failure: "下一个失败",
    filter: "筛选步骤",
    back: "返回列表",
    pause: "暂停或播放",
    speed: "速度",
    camera: "适应窗口、缩放",
  },
  es: {
    title: "Teclas",
    anywhere: "En cualquier página",
    session: "En una sesión",
    canvas: "En el lienzo",
    search: "Buscar en todo",
    help: "Mostrar estas teclas",
    prompt: "Prompt siguiente, anterior",
    failure: "Siguiente fallo",
    filter: "Filtrar los pasos",
    back: "Volver a la lista",
    pause: "Pausar o reproducir",
    speed: "Velocidad",
    camera: "Ajustar, acercar y alejar",
  },
});

type Word = keyof typeof text;

/** For each place, each action with its keys. */
const KEYS: Partial<Record<Word, Partial<Record<Word, string[]>>>> = {
  anywhere: { search: ["Ctrl K", "⌘K"], help: ["?"] },
  session: { prompt: ["j", "k"], failure: ["e"], filter: ["/"], back: ["Esc"] },
  canvas: { pause: ["Space"], speed: ["1", "2", "3", "4", "5"], camera: ["F", "+", "-"] },
};

/** The header's button, and the list of keys that it or "?" opens. */
export function KeyHelp(): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  useKeys({ "?": () => setOpen(true) });
  return (
    <>
      <button
        type="button"
        class="button quiet header-keys"
        aria-label={text.title}
        title={text.title}
        onClick={() => setOpen(true)}
      >
        ?
      </button>
      {isOpen && (
        <Dialog title={text.title} onClose={() => setOpen(false)}>
          {Object.entries(KEYS).map(([place, actions]) => (
            <section key={place} class="keys">
              <h3>{text[place as Word]}</h3>
              <dl>
                {Object.entries(actions).map(([action, keys]) => (
                  <Fragment key={action}>
                    <dt>{text[action as Word]}</dt>
                    <dd>
                      {keys.map((key) => (
                        <kbd key={key}>{key}</kbd>
                      ))}
                    </dd>
                  </Fragment>
                ))}
              </dl>
            </section>
          ))}
        </Dialog>
      )}
    </>
  );
}

// Whoever changes what is to be shown calls `redraw`. All changes of one moment are drawn together.

/** @type {() => void} */
let draw = () => {};
let due = false;

/** @param {() => void} drawEverything */
export function onRedraw(drawEverything) {
  draw = drawEverything;
}

export function redraw() {
  if (!due) {
    due = true;
    queueMicrotask(() => {
      due = false;
      draw();
    });
  }
}

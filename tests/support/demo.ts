/** The centres of the demo app's buttons at 1366x768. Each name is also the button's id. */
export const buttons = {
  fade: { x: 120, y: 152 },
  slide: { x: 120, y: 208 },
  spinner: { x: 120, y: 264 },
  skeleton: { x: 120, y: 320 },
  tiny: { x: 120, y: 376 },
  loop: { x: 120, y: 432 },
  save: { x: 1245, y: 48 },
};

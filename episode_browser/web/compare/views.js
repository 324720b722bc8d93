/** Which camera of each episode shows the same view. */

/** @import { CameraSpec } from "../player/types.js" */
/** @typedef {{name: string, cameras: (CameraSpec | undefined)[]}} CameraView It is named after the first that has it. */

/** @param {string} name */
const ending = (name) => name.split(/[./]/).at(-1)?.toLowerCase();

/**
 * Matches cameras by name, else by the name's last part, else in order. Each tile shows its own camera's name.
 * @param {CameraSpec[][]} cameras It has a list for each episode.
 */
export function cameraViews(cameras) {
  /** @type {CameraView[]} */
  const views = [];
  /** @type {((view: string, camera: string) => boolean)[]} */
  const rules = [(view, camera) => view === camera, (view, camera) => ending(view) === ending(camera), () => true];
  cameras.forEach((own, episode) => {
    const left = new Set(own);
    for (const fits of rules) {
      for (const camera of left) {
        const view = views.find((each) => !each.cameras[episode] && fits(each.name, camera.name));
        if (view && left.delete(camera)) view.cameras[episode] = camera;
      }
    }
    for (const camera of left)
      views.push({ name: camera.name, cameras: cameras.map((_, at) => (at === episode ? camera : undefined)) });
  });
  return views;
}

import { launchChromium } from '../../scripts/browser/chromium.ts';

/** With these, each new window renders its address bar's menus, for a second of processor time. */
const ADDRESS_BAR = ['WebUIOmniboxPopup', 'WebUIOmniboxAimPopup'];

/** Chromium reads only the last list of features, so ours repeats Playwright's. */
const AS_PLAYWRIGHT = `
  AimEnabled AvoidCorsURLLoaderRestartOnRedirect AvoidUnnecessaryBeforeUnloadCheckSync
  DestroyProfileOnBrowserClose HttpsFirstBalancedModeAutoEnable HttpsUpgrades LensOverlay
  MediaRouter NetworkTimeServiceQuerying OptimizationHints PaintHolding PreconnectToSearch
  SuppressFullscreenFromUnfocusedView ThirdPartyStoragePartitioning`.match(/\w+/g);

/** A Chromium in which new pages are cheap. */
export const startChromium = (flags = []) =>
  launchChromium([`--disable-features=${[...ADDRESS_BAR, ...AS_PLAYWRIGHT]}`, ...flags]);

// The page lives in the server's package, which also writes it as a file of HTML.
export type { At, FromPage, Overview, ToPage } from "../../../server/shapelens/ide/overview/page/overview";

// The web, as the feature sees it.

export interface Destination {
  /** It is this machine, or on its network. */
  private: boolean;
  /** One request, to the very addresses that `private` is about. It follows no redirect. */
  get(signal: AbortSignal): Promise<{ redirect: string } | Download>;
}

export interface Download {
  status: number;
  /** Such as `text/html`. */
  type: string;
  /** Text, with HTML made into Markdown, or the bytes of anything else. */
  body: string | Buffer;
}

export interface Web {
  /** From the address alone. Looking a name up already tells somebody, so that waits for the approval. */
  looksPrivate(url: URL): Promise<boolean>;
  locate(url: URL): Promise<Destination>;
}

/** For fields that hold names and codes, which a phone's keyboard must not improve. */
export const verbatim = { autoComplete: 'off', autoCapitalize: 'none', autoCorrect: 'off', spellCheck: false } as const

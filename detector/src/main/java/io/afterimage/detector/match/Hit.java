package io.afterimage.detector.match;

/**
 * An indexed fingerprint that a value holds. {@link FingerprintIndex#ids} tells whose it is; a hit
 * does not, since a default avatar may belong to everyone.
 *
 * @param whole it is all of the value, or of an array element, a field or an @mention
 * @param strong it identifies a person by itself; false for names, and for tokens and numbers too
 *     short to be unique
 * @param mention the text speaks of somebody by it, so it counts whoever the row belongs to: a name
 *     after an at sign, a full name anywhere inside a value, or a login that is hashed or a part of
 *     a path
 * @param mayBeTime it is a phone whose bare digits are a Unix time too
 */
public record Hit(
    long fingerprint,
    StoredForm form,
    boolean whole,
    boolean strong,
    boolean mention,
    boolean mayBeTime) {}

package io.filbert.server.config;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import org.jspecify.annotations.Nullable;

/** A password. It prints as {@link #MASK}, so a record or a message that holds one gives nothing away. */
public final class Secret {
    public static final String MASK = "<hidden>";

    private final String text;
    private final byte[] digest;

    public Secret(String text) {
        this.text = text;
        digest = sha256().digest(text.getBytes(StandardCharsets.UTF_8));
    }

    /** For key stores and key derivation. To check a password, use {@link #equals}. */
    public char[] reveal() {
        return text.toCharArray();
    }

    /** Compares digests, so the time tells neither the length nor where the two differ. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Secret that && MessageDigest.isEqual(digest, that.digest);
    }

    /** A constant, because default {@code toString}s print hash codes. */
    @Override
    public int hashCode() {
        return 0;
    }

    @Override
    public String toString() {
        return MASK;
    }

    public static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
    }
}

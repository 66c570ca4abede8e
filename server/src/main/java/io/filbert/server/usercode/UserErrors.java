package io.filbert.server.usercode;

import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import io.filbert.server.config.UserCodeConfig;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Turns what user code throws into the error that its client gets. */
public final class UserErrors {
    private static final int MAX_CAUSES = 16;
    private static final int MAX_TEXT_CHARS = 4096;

    private UserErrors() {}

    public static RequestException toError(Throwable thrown) {
        for (Throwable cause : causesOf(thrown)) {
            if (cause instanceof RequestException refusal) {
                return refusal;
            }
            if (cause instanceof ClassNotFoundException || cause instanceof NoClassDefFoundError) {
                return missing("The class " + textOf(cause).replace('/', '.'));
            }
        }
        String name = thrown.getClass().getName();
        if (name.endsWith(".HazelcastSerializationException")) {
            return new RequestException(
                    ErrorCode.SERIALIZATION,
                    textOf(thrown) + "; see the member's " + UserCodeConfig.DIRECTORY_KEY + " and serialization");
        }
        // Clients would take these for their own trouble, or send the call again and again.
        if (thrown instanceof Error || thrown instanceof IOException) {
            return new RequestException(ErrorCode.GENERAL, "User code failed with " + name + ": " + textOf(thrown));
        }
        // JCache has providers wrap what user code throws, so applications look at the causes.
        return name.startsWith("javax.cache.")
                ? withCauses(causesOf(thrown))
                : new RequestException(name, textOf(thrown));
    }

    private static RequestException withCauses(List<Throwable> chain) {
        Throwable first = chain.get(0);
        RequestException cause = chain.size() == 1 ? null : withCauses(chain.subList(1, chain.size()));
        return new RequestException(first.getClass().getName(), textOf(first), cause);
    }

    public static RequestException notAllowed(String className) {
        return new RequestException(
                ErrorCode.SERIALIZATION,
                "The class " + className + " may not be deserialized; add it to the whitelist under the member's "
                        + UserCodeConfig.AllowList.KEY);
    }

    public static RequestException missing(String subject) {
        return new RequestException(
                ErrorCode.SERIALIZATION,
                subject + " is not on this member; put its jar and Hazelcast's in " + UserCodeConfig.DIRECTORY_KEY);
    }

    static Throwable rootOf(Throwable thrown) {
        List<Throwable> causes = causesOf(thrown);
        return causes.get(causes.size() - 1);
    }

    private static List<Throwable> causesOf(Throwable thrown) {
        return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .toList();
    }

    private static String textOf(Throwable thrown) {
        String text = Objects.toString(thrown.getMessage(), "");
        return text.substring(0, Math.min(text.length(), MAX_TEXT_CHARS));
    }
}

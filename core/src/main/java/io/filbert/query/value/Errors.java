package io.filbert.query.value;

import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import org.jspecify.annotations.Nullable;

/** The errors of queries. */
public final class Errors {
    private static final int MAX_QUOTED_CHARS = 100;

    private Errors() {}

    public static RequestException invalid(String text) {
        return new RequestException(ErrorCode.ILLEGAL_ARGUMENT, text);
    }

    public static RequestException query(String text) {
        return new RequestException(ErrorCode.QUERY, text);
    }

    public static RequestException wrongType(String text) {
        return new RequestException(ErrorCode.CLASS_CAST, text);
    }

    public static RequestException littleEndian(String whose) {
        return new RequestException(
                ErrorCode.SERIALIZATION,
                "Queries read big-endian data only, and " + whose
                        + " serialization is little-endian; set its byte-order to BIG_ENDIAN, and store the entries again");
    }

    public static RequestException littleEndianNumbers() {
        return new RequestException(
                ErrorCode.SERIALIZATION,
                littleEndian("to judge by their numbers, the entries'").getMessage()
                        + ". If they are big-endian, give the paging predicate an inner one, such as alwaysTrue");
    }

    public static RequestException tooLarge(String what, long maxBytes) {
        return new RequestException(
                ErrorCode.RESULT_TOO_LARGE, what + " may take at most " + (maxBytes >> 20) + " MiB on a member");
    }

    /** Users' text, cut to a length that suits a message. */
    public static String quote(@Nullable Object value) {
        String text = String.valueOf(value);
        return "'" + (text.length() > MAX_QUOTED_CHARS ? text.substring(0, MAX_QUOTED_CHARS) + "..." : text) + "'";
    }
}

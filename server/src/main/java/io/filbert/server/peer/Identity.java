package io.filbert.server.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;

/**
 * What members must agree on. As text it is the JGroups cluster name, which every message carries, so members that
 * differ never share a view. It is {@code format/partitionCount/clusterName}, and must stay the same in every release,
 * or members of two releases would not meet.
 *
 * @param clusterName URL-encoded, because JGroups keeps only ASCII
 */
record Identity(String format, String partitionCount, String clusterName) {
    private static final String FORMAT = "filbert";
    private static final int MAX_SHOWN_CHARS = 200;

    static Identity of(GroupSettings settings) {
        return new Identity(
                FORMAT, Integer.toString(settings.partitionCount()), URLEncoder.encode(settings.clusterName(), UTF_8));
    }

    /** Text in another form is taken as the name of some other program's cluster. */
    static Identity parse(String text) {
        String[] parts = text.split("/", 3);
        return parts.length == 3 ? new Identity(parts[0], parts[1], parts[2]) : new Identity("", "", "/" + text);
    }

    String text() {
        return format + "/" + partitionCount + "/" + clusterName;
    }

    /** Whether the other was meant to be in this cluster. */
    boolean sharesName(Identity other) {
        return clusterName.equals(other.clusterName);
    }

    String difference(Identity other) {
        if (!sharesName(other)) {
            return "its cluster name is '" + shown(other.clusterName) + "' and this member's is '" + clusterName + "'";
        }
        if (!format.equals(other.format)) {
            return "it runs a release that has no wire levels";
        }
        return "its partition count is " + shown(other.partitionCount) + " and this member's is " + partitionCount;
    }

    private static String shown(String text) {
        return text.substring(0, Math.min(text.length(), MAX_SHOWN_CHARS)).replaceAll("[^ -~]", "?");
    }
}

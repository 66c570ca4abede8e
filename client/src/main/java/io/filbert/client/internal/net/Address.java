package io.filbert.client.internal.net;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Where a member listens. */
public record Address(String host, int port) {
    private static final int FIRST_PORT = 5701;
    private static final int PORTS_TRIED = 3;
    private static final Pattern FORM = Pattern.compile("(?:\\[([^\\[\\]\\s]+)]|([^:\\[\\]\\s/,]+))(?::(\\d{1,5}))?");

    public static List<Address> parse(String text) {
        Matcher parts = FORM.matcher(text.strip());
        if (parts.matches()) {
            String host = parts.group(1) != null ? parts.group(1) : parts.group(2);
            if (parts.group(3) == null) {
                return IntStream.range(0, PORTS_TRIED)
                        .mapToObj(i -> new Address(host, FIRST_PORT + i))
                        .toList();
            }
            int port = Integer.parseInt(parts.group(3));
            if (port > 0 && port <= 0xffff) {
                return List.of(new Address(host, port));
            }
        }
        throw new IllegalArgumentException("'" + text + "' is no address; write host:port, such as 127.0.0.1:5701");
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}

package io.filbert.server.config.keys;

import static io.filbert.server.config.keys.Keys.key;
import static io.filbert.server.config.keys.Keys.noEffect;
import static io.filbert.server.config.keys.Values.integer;
import static io.filbert.server.config.keys.Values.listOf;

import io.filbert.server.config.AddressPattern;
import io.filbert.server.config.BadValue;
import io.filbert.server.config.MulticastJoin;
import io.filbert.server.config.keys.Problems.Place;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The keys under {@code network.join.multicast}, and their meaning. */
final class MulticastKeys {
    private static final String SECTION = "network/join/multicast/";

    // spotless:off
    final ConfigKey<Boolean> enabled = key(SECTION + "enabled", Values::flag);
    private final ConfigKey<InetAddress> group = key(SECTION + "multicast-group", node -> group(Values.text(node)));
    private final ConfigKey<InetAddress> groupProperty = key("properties/hazelcast.multicast.group", node -> group(Values.text(node)));
    private final ConfigKey<Integer> port = key(SECTION + "multicast-port", integer(1, 65535));
    private final ConfigKey<Integer> timeToLive = key(SECTION + "multicast-time-to-live", integer(0, 255));
    private final ConfigKey<Integer> timeoutSeconds = key(SECTION + "multicast-timeout-seconds", integer(1, 3600));
    private final ConfigKey<List<String>> trusted = key(SECTION + "trusted-interfaces", listOf(AddressPattern::check));

    MulticastKeys() {
        noEffect(SECTION, "loopback-mode-enabled loopbackModeEnabled", "members on one host always hear each other");
    }
    // spotless:on

    /** Unlike the other joins, this one is never implied: it lets in whoever is near. */
    @Nullable
    MulticastJoin read(Block root) {
        if (!root.get(enabled, false)) {
            Place first = root.firstPlaceUnder(SECTION);
            if (first != null && !root.has(enabled)) {
                root.problems.warn(first, "has no effect until multicast has enabled: true");
            }
            return null;
        }
        List<String> patterns = root.get(trusted, List.of());
        if (String.join(" ", patterns).length() > MulticastJoin.MAX_TRUSTED_CHARS) {
            root.error(
                    trusted,
                    "has more than " + MulticastJoin.MAX_TRUSTED_CHARS + " characters; use ranges such as 10.3.0.*");
        }
        return new MulticastJoin(
                root.get(groupProperty, root.get(group, group("224.2.2.3"))),
                root.get(port, 54327),
                root.get(timeToLive, 32),
                root.get(timeoutSeconds, 2),
                patterns);
    }

    void write(MulticastJoin join, ConfigWriter out) {
        out.put(enabled, true);
        out.put(group, NetUtil.toAddressString(join.group()));
        out.put(port, join.port());
        out.put(timeToLive, join.timeToLive());
        out.put(timeoutSeconds, join.timeoutSeconds());
        out.put(trusted, join.trusted());
    }

    private static InetAddress group(String text) {
        InetAddress address = NetUtil.createInetAddressFromIpAddressString(text);
        if (address == null || !address.isMulticastAddress()) {
            throw new BadValue("'" + text + "' is not a multicast address; write one such as 224.2.2.3 or ff05::2:3");
        }
        return address;
    }
}

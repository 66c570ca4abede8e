package io.filbert.server.config;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns the {@code network} section into a {@link NetworkConfig}, in the manner of {@link ConfigBuilder}. */
final class NetworkBuilder {
    private static final int DEFAULT_MAX_CONNECTIONS = 50_000;

    private final Block root;
    private final Problems problems;

    NetworkBuilder(Block root, Problems problems) {
        this.root = root;
        this.problems = problems;
    }

    NetworkConfig build() {
        int port = root.get(Keys.PORT, 5701);
        int portCount = port != 0 && root.get(Keys.AUTO_INCREMENT, true)
                ? Math.min(root.get(Keys.PORT_COUNT, 100), 65536 - port)
                : 1;
        List<String> interfaces = List.of();
        if (root.isOn(Keys.INTERFACES_ON, Keys.INTERFACES)) {
            interfaces = root.get(Keys.INTERFACES, List.of());
            require(Keys.INTERFACES_ON, Keys.INTERFACES, "interfaces: [10.3.*.*]");
        }
        List<HostPort> members = new ArrayList<>();
        boolean tcp = root.isOn(Keys.TCP_ON, root.has(Keys.MEMBERS) ? Keys.MEMBERS : Keys.MEMBER_LIST);
        if (tcp) {
            members.addAll(root.get(root.later(Keys.MEMBER_LIST, Keys.MEMBERS), List.of()));
        }
        HostPort serviceDns = serviceDns();
        if (tcp && serviceDns != null) {
            problems.error(root.placeOf(Keys.SERVICE_DNS), "tcp-ip is on too; switch one of them off");
        }
        boolean standalone = root.has(Keys.TCP_ON) && !tcp && serviceDns == null;
        return new NetworkConfig(
                port,
                portCount,
                interfaces,
                root.find(Keys.PUBLIC_ADDRESS),
                members,
                serviceDns,
                standalone,
                root.get(Keys.BIND_ANY, false),
                root.get(Keys.MAX_CONNECTIONS, DEFAULT_MAX_CONNECTIONS),
                Keys.TLS.build(root, problems));
    }

    private @Nullable HostPort serviceDns() {
        Key<HostPort> main =
                root.has(Keys.SERVICE_NAME) && !root.has(Keys.SERVICE_DNS) ? Keys.SERVICE_NAME : Keys.SERVICE_DNS;
        if (!root.isOn(Keys.KUBERNETES_ON, main)) {
            return null;
        }
        require(Keys.KUBERNETES_ON, main, "service-dns: filbert.default.svc.cluster.local");
        HostPort name = root.find(main);
        if (name == null) {
            return null;
        }
        String host = name.host();
        if (main == Keys.SERVICE_NAME) {
            // The resolver's search list completes either form.
            host += root.has(Keys.NAMESPACE) ? "." + root.get(Keys.NAMESPACE, "") + ".svc" : "";
            problems.warn(root.placeOf(main), "is looked up in DNS as " + host + ", so the service has to be headless");
        }
        return new HostPort(host, root.get(Keys.SERVICE_PORT, name.port()));
    }

    private void require(Key<Boolean> enabled, Key<?> main, String example) {
        if (!root.has(main) || List.of().equals(root.find(main))) {
            problems.error(
                    root.placeOf(root.has(enabled) ? enabled : main),
                    "needs a value for " + main.name() + ", such as " + example);
        }
    }
}

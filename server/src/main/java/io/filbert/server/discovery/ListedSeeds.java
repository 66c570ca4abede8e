package io.filbert.server.discovery;

import io.filbert.protocol.HostPort;
import io.filbert.server.config.NetworkConfig;
import io.filbert.server.config.Seed;
import java.net.InetAddress;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The names and addresses in {@code member-list}, or the one name of a service. */
public record ListedSeeds(List<Seed> seeds, @Nullable String service, Supplier<InetAddress> chooser)
        implements SeedSource {
    static ListedSeeds of(NetworkConfig network) {
        HostPort service = network.serviceDns();
        return new ListedSeeds(network.seeds(), service == null ? null : service.host(), network::bindAddress);
    }

    @Override
    public InetAddress bindAddress() {
        return chooser.get();
    }

    @Override
    public SeedList list(boolean searching) {
        return new SeedList(seeds, List.of(), service, null);
    }
}

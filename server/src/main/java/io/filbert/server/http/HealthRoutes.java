package io.filbert.server.http;

import static io.netty.handler.codec.http.HttpResponseStatus.OK;
import static io.netty.handler.codec.http.HttpResponseStatus.SERVICE_UNAVAILABLE;

import io.netty.handler.codec.http.FullHttpResponse;
import org.jspecify.annotations.Nullable;

/** The health routes, with Hazelcast's paths, bodies and headers, so that existing probes keep working. */
final class HealthRoutes {
    static final String PREFIX = "/hazelcast/health";

    /** A cluster cannot be frozen or made passive, so this is its only state. */
    private static final String CLUSTER_STATE = "ACTIVE";

    private HealthRoutes() {}

    /** The answer for what follows {@link #PREFIX} in a path, or null if there is no such route. */
    static @Nullable FullHttpResponse answer(String route, Health health) {
        return switch (route) {
            case "", "/" -> overview(health);
            case "/ready" -> Responses.empty(health.ready() ? OK : SERVICE_UNAVAILABLE);
            case "/cluster-safe" -> Responses.empty(health.safe() ? OK : SERVICE_UNAVAILABLE);
            case "/node-state" -> Responses.json("\"" + health.state() + "\"");
            case "/cluster-state" -> Responses.json("\"" + CLUSTER_STATE + "\"");
            case "/cluster-size" -> Responses.json(Integer.toString(health.clusterSize()));
            case "/migration-queue-size" -> Responses.json(Integer.toString(health.migrationQueueSize()));
            default -> null;
        };
    }

    private static FullHttpResponse overview(Health health) {
        FullHttpResponse response = Responses.json("{\"nodeState\":\"" + health.state()
                + "\",\"clusterState\":\"" + CLUSTER_STATE
                + "\",\"clusterSafe\":" + health.safe()
                + ",\"migrationQueueSize\":" + health.migrationQueueSize()
                + ",\"clusterSize\":" + health.clusterSize() + "}");
        response.headers()
                .set("Hazelcast-NodeState", health.state().name())
                .set("Hazelcast-ClusterState", CLUSTER_STATE)
                .setInt("Hazelcast-MigrationQueueSize", health.migrationQueueSize())
                .setInt("Hazelcast-ClusterSize", health.clusterSize());
        return response;
    }
}

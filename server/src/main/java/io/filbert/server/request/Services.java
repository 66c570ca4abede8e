package io.filbert.server.request;

import io.filbert.cluster.port.Routing;
import io.filbert.map.Maps;
import io.filbert.query.Queries;
import io.filbert.server.buffer.BufferBudget;
import io.filbert.server.catalog.ClusterCatalog;
import io.filbert.server.event.EventHub;
import io.filbert.server.security.Users;
import io.filbert.server.usercode.UserClasses;

/** The member-wide parts that requests use. */
public record Services(
        String clusterName,
        Maps maps,
        Routing routing,
        Users users,
        Membership membership,
        Presence presence,
        WaiterBudget waiters,
        EventHub events,
        Schemas schemas,
        ClusterCatalog catalog,
        Queries queries,
        UserClasses userClasses,
        Claims claims,
        BufferBudget budget) {
    /** Whether a map that has been accepted has {@code in-memory-format: OBJECT}. */
    boolean hasObjectFormat(String map) {
        return catalog.blockOf(map).objectFormat();
    }
}

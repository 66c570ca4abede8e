package io.filbert.server.request;

import io.filbert.cluster.Routing;
import io.filbert.map.Maps;
import io.filbert.server.buffer.BufferBudget;

/** The member-wide parts that requests use. */
public record Services(
        String clusterName,
        Maps maps,
        Routing routing,
        Membership membership,
        Subscriptions subscriptions,
        Schemas schemas,
        AddedMapConfigs mapConfigs,
        BufferBudget budget) {}

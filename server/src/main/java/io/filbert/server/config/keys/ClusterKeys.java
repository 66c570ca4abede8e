package io.filbert.server.config.keys;

import static io.filbert.server.config.keys.Keys.blocks;
import static io.filbert.server.config.keys.Keys.key;
import static io.filbert.server.config.keys.Keys.noEffect;
import static io.filbert.server.config.keys.Keys.shorthand;
import static io.filbert.server.config.keys.Keys.unsupported;
import static io.filbert.server.config.keys.Values.integer;
import static io.filbert.server.config.keys.Values.oneOf;

import io.filbert.cluster.port.OnSplit;
import io.filbert.server.config.ClusterConfig;
import io.filbert.server.config.ClusterConfig.GroupType;
import io.filbert.server.config.SplitBrainProtection;
import io.filbert.server.config.SplitBrainProtection.ProtectOn;
import io.filbert.server.config.keys.Problems.Place;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The keys that say how members share partitions and watch each other, and their meaning. */
final class ClusterKeys {

    // spotless:off
    private final ConfigKey<OnSplit> onSplit = key("on-split", oneOf(List.of(OnSplit.values())));
    private final ConfigKey<Void> protectionBlocks = blocks("split-brain-protection/*");
    private final ConfigKey<Boolean> protectionOn = key("split-brain-protection/*/enabled", Values::flag);
    private final ConfigKey<Integer> minimumSize = key("split-brain-protection/*/minimum-cluster-size", integer(2, 1000));
    private final ConfigKey<ProtectOn> protectOn = key("split-brain-protection/*/protect-on", oneOf(List.of(ProtectOn.values())));
    private final ConfigKey<Boolean> groupsOn = key("partition-group/enabled", Values::flag);
    private final ConfigKey<GroupType> groupType = key("partition-group/group-type", oneOf(List.of(GroupType.values())));
    private final ConfigKey<Void> attributeBlocks = blocks("member-attributes/*");
    private final ConfigKey<String> attributeValue = shorthand("member-attributes/*/value", Values::text);
    private final ConfigKey<Integer> partitionCount = key("properties/hazelcast.partition.count", integer(1, 32767));
    private final ConfigKey<Integer> noHeartbeatSeconds = key("properties/hazelcast.max.no.heartbeat.seconds", integer(1, 86400));

    ClusterKeys() {
        noEffect("member-attributes/*/", "type", "");
        unsupported("split-brain-protection/*/", "function-class-name listeners probabilistic-split-brain-protection recently-active-split-brain-protection member-count-split-brain-protection", "use minimum-cluster-size alone");
        unsupported("partition-group/", "member-group", "use group-type ZONE_AWARE");
    }
    // spotless:on

    ClusterConfig read(Block root) {
        Map<String, String> attributes = new LinkedHashMap<>();
        for (Block block : root.blocks(attributeBlocks)) {
            if (!block.has(attributeValue)) {
                block.error("has no value; write it as " + block.name + ": {value: a}");
            }
            attributes.put(block.name, block.get(attributeValue, ""));
        }
        GroupType type =
                root.isOn(groupsOn, groupType) ? root.get(groupType, GroupType.PER_MEMBER) : GroupType.PER_MEMBER;
        boolean fromKubernetes = type != GroupType.PLACEMENT_AWARE && Keys.NETWORK.kubernetes.usesApi(root);
        if (!type.attribute.isEmpty() && !attributes.containsKey(type.attribute) && !fromKubernetes) {
            root.error(
                    groupType,
                    type + " needs this member's group; add member-attributes: {" + type.attribute + ": {value: a}}");
        }
        return new ClusterConfig(
                root.get(partitionCount, 271),
                Duration.ofSeconds(root.get(noHeartbeatSeconds, 10)),
                root.get(onSplit, OnSplit.MAJORITY),
                type,
                attributes,
                protections(root));
    }

    /** The rule that a map names at the given place; null if that is switched off or does not exist. */
    @Nullable
    SplitBrainProtection protection(String name, Place reference, Block root) {
        List<String> names =
                root.blocks(protectionBlocks).stream().map(rule -> rule.name).toList();
        if (!names.contains(name)) {
            String closest = Spelling.closest(name, names);
            String advice = closest == null ? "add it under split-brain-protection" : "did you mean '" + closest + "'?";
            root.problems.error(reference, "there is no rule '" + name + "'; " + advice);
        }
        return protections(root).get(name);
    }

    void write(ClusterConfig cluster, ConfigWriter out) {
        if (cluster.onSplit() != OnSplit.MAJORITY) {
            out.put(onSplit, cluster.onSplit());
        }
        if (cluster.groupType() != ClusterConfig.GroupType.PER_MEMBER) {
            out.put(groupsOn, true);
            out.put(groupType, cluster.groupType());
        }
        cluster.attributes().forEach((name, value) -> out.put(attributeValue, name, value));
        out.put(partitionCount, cluster.partitionCount());
        out.put(noHeartbeatSeconds, cluster.maxNoHeartbeat().toSeconds());
    }

    void write(SplitBrainProtection rule, ConfigWriter out) {
        out.put(protectionOn, rule.name(), true);
        out.put(minimumSize, rule.name(), rule.minimumClusterSize());
        out.put(protectOn, rule.name(), rule.protectOn());
    }

    private Map<String, SplitBrainProtection> protections(Block root) {
        Map<String, SplitBrainProtection> rules = new LinkedHashMap<>();
        for (Block rule : root.blocks(protectionBlocks)) {
            if (rule.get(protectionOn, true)) {
                rules.put(
                        rule.name,
                        new SplitBrainProtection(
                                rule.name, rule.get(minimumSize, 2), rule.get(protectOn, ProtectOn.READ_WRITE)));
            }
        }
        return rules;
    }
}

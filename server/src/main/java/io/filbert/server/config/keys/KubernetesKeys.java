package io.filbert.server.config.keys;

import static io.filbert.server.config.keys.Keys.key;
import static io.filbert.server.config.keys.Keys.noEffect;
import static io.filbert.server.config.keys.Keys.unsupported;
import static io.filbert.server.config.keys.Values.integer;
import static io.filbert.server.config.keys.Values.listOf;

import io.filbert.protocol.HostPort;
import io.filbert.server.config.BadValue;
import io.filbert.server.config.KubernetesJoin;
import io.filbert.server.config.Secret;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.Node;

/** The keys under {@code network.join.kubernetes}, and their meaning. */
final class KubernetesKeys {
    private static final String SECTION = "network/join/kubernetes/";

    // spotless:off
    final ConfigKey<Boolean> enabled = key(SECTION + "enabled", Values::flag);
    private final ConfigKey<HostPort> serviceDns = key(SECTION + "service-dns", Values::address);
    private final ConfigKey<HostPort> serviceName = key(SECTION + "service-name", Values::address);
    private final ConfigKey<List<String>> serviceLabelNames = key(SECTION + "service-label-name", listOf(KubernetesKeys::word));
    private final ConfigKey<List<String>> serviceLabelValues = key(SECTION + "service-label-value", listOf(KubernetesKeys::word));
    private final ConfigKey<List<String>> podLabelNames = key(SECTION + "pod-label-name", listOf(KubernetesKeys::word));
    private final ConfigKey<List<String>> podLabelValues = key(SECTION + "pod-label-value", listOf(KubernetesKeys::word));
    private final ConfigKey<String> namespace = key(SECTION + "namespace", node -> word(Values.text(node)));
    private final ConfigKey<Integer> servicePort = key(SECTION + "service-port", integer(0, 65535));
    private final ConfigKey<Integer> retries = key(SECTION + "kubernetes-api-retries", integer(0, 1000));
    private final ConfigKey<String> server = key(SECTION + "kubernetes-master", KubernetesKeys::url);
    private final ConfigKey<Secret> token = key(SECTION + "api-token", Values::secret);
    private final ConfigKey<String> certificate = key(SECTION + "ca-certificate", Values::text);

    KubernetesKeys() {
        noEffect(SECTION, "service-dns-timeout", "");
        noEffect(SECTION, "resolve-not-ready-addresses", "a pod that is not ready may hold data, and is always asked");
        unsupported(SECTION, "expose-externally use-node-name-as-external-address service-per-pod-label-name service-per-pod-label-value", "give each member its network.public-address");
    }
    // spotless:on

    boolean isOn(Block root) {
        return root.get(enabled, !selectors(root).isEmpty());
    }

    boolean usesApi(Block root) {
        return isOn(root) && !root.has(serviceDns);
    }

    /** Where the join was switched on. */
    ConfigKey<?> cause(Block root) {
        return root.has(enabled) ? enabled : selectors(root).get(0);
    }

    /** The name to look up in DNS: {@code service-dns}, or {@code service-name} for when the API fails. */
    @Nullable
    HostPort dnsName(Block root) {
        HostPort name = root.find(root.has(serviceDns) ? serviceDns : serviceName);
        if (name == null || !isOn(root)) {
            return null;
        }
        // The resolver's search list completes either form.
        String suffix = !root.has(serviceDns) && root.has(namespace) ? "." + root.get(namespace, "") + ".svc" : "";
        return new HostPort(name.host() + suffix, root.get(servicePort, name.port()));
    }

    /** Null if the join is off, or goes by DNS alone. */
    @Nullable
    KubernetesJoin read(int networkPort, Block root) {
        if (!isOn(root)) {
            return null;
        }
        List<ConfigKey<?>> given = selectors(root);
        for (ConfigKey<?> second : given.stream().skip(1).toList()) {
            if (given.get(0) == serviceDns && second == serviceName) {
                root.warn(second, "has no effect beside service-dns");
            } else {
                root.error(second, given.get(0).name() + " is given too; keep one");
            }
        }
        if (root.has(serviceDns)) {
            return null;
        }
        HostPort service = root.find(serviceName);
        int port = root.get(servicePort, service == null ? 0 : service.port());
        if (port == 0 && networkPort == 0) {
            root.error(cause(root), "needs a fixed network.port, at which to look for the other pods");
        }
        return new KubernetesJoin(
                root.find(namespace),
                service == null ? null : service.host(),
                labels(serviceLabelNames, serviceLabelValues, "true", root),
                labels(podLabelNames, podLabelValues, "", root),
                port == 0 ? networkPort : port,
                root.get(retries, 3),
                root.find(server),
                root.find(token),
                root.find(certificate));
    }

    void write(HostPort dnsName, int networkPort, ConfigWriter out) {
        out.put(enabled, true);
        out.put(serviceDns, dnsName.host());
        out.put(servicePort, dnsName.portOr(networkPort));
    }

    void write(KubernetesJoin join, ConfigWriter out) {
        out.put(enabled, true);
        out.put(namespace, join.namespace());
        out.put(serviceName, join.service());
        out.put(serviceLabelNames, String.join(",", join.serviceLabels().keySet()));
        out.put(serviceLabelValues, String.join(",", join.serviceLabels().values()));
        out.put(podLabelNames, String.join(",", join.podLabels().keySet()));
        out.put(
                podLabelValues,
                join.podLabels().containsValue("")
                        ? null
                        : String.join(",", join.podLabels().values()));
        out.put(servicePort, join.port());
        out.put(retries, join.retries());
        out.put(server, join.server());
        out.put(token, join.token());
        out.put(certificate, join.certificate());
    }

    /** The keys given that say which pods are members. */
    private List<ConfigKey<?>> selectors(Block root) {
        return Stream.<ConfigKey<?>>of(serviceDns, serviceName, serviceLabelNames, podLabelNames)
                .filter(root::has)
                .toList();
    }

    private static Map<String, String> labels(
            ConfigKey<List<String>> nameKey, ConfigKey<List<String>> valueKey, String fallback, Block root) {
        List<String> names = root.get(nameKey, List.of());
        List<String> values = root.get(valueKey, Collections.nCopies(names.size(), fallback));
        Map<String, String> labels = new LinkedHashMap<>();
        if (names.size() != values.size()) {
            root.error(valueKey, "needs one value for each name in " + nameKey.name());
            return labels;
        }
        for (int i = 0; i < names.size(); i++) {
            labels.put(names.get(i), values.get(i));
        }
        return labels;
    }

    private static String word(String text) {
        if (!text.matches("[A-Za-z0-9][\\w./-]*")) {
            throw new BadValue("'" + text + "' is no name in Kubernetes; use letters, digits and - _ . /");
        }
        return text;
    }

    private static String url(Node node) {
        String text = Values.text(node);
        if (!text.matches("https?://[\\w.:\\[\\]-]+(/[\\w./-]*)?")) {
            throw new BadValue("expected a URL such as https://kubernetes.default.svc");
        }
        return text.replaceFirst("/+$", "");
    }
}

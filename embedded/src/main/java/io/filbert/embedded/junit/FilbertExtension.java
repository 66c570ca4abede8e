package io.filbert.embedded.junit;

import io.filbert.client.FilbertClient;
import io.filbert.embedded.Filbert;
import io.filbert.embedded.FilbertCluster;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.platform.commons.support.AnnotationSupport;

/** Does the work of {@link FilbertTest}. It closes the members itself, since JUnit's own way differs between versions. */
final class FilbertExtension implements ParameterResolver, AfterEachCallback, AfterAllCallback {
    /** By name, since a test need not have Hazelcast's jar. */
    private static final Set<String> TYPES = Set.of(
            Filbert.class.getName(),
            FilbertCluster.class.getName(),
            FilbertClient.class.getName(),
            "com.hazelcast.core.HazelcastInstance");

    private static final ExtensionContext.Namespace NAMESPACE = ExtensionContext.Namespace.create(FilbertTest.class);

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return TYPES.contains(parameter.getParameter().getType().getName());
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        FilbertTest settings = settingsOf(context).orElseThrow();
        // A store also finds what those of the enclosing contexts have.
        return context.getStore(NAMESPACE)
                .getOrComputeIfAbsent(settings, TestMembers::new, TestMembers.class)
                .get(parameter.getParameter().getType());
    }

    @Override
    public void afterEach(ExtensionContext context) {
        settingsOf(context)
                .map(settings -> context.getStore(NAMESPACE).remove(settings, TestMembers.class))
                .ifPresent(TestMembers::close);
    }

    @Override
    public void afterAll(ExtensionContext context) {
        afterEach(context);
    }

    private static Optional<FilbertTest> settingsOf(ExtensionContext context) {
        return AnnotationSupport.findAnnotation(context.getElement(), FilbertTest.class)
                .or(() -> context.getParent().flatMap(FilbertExtension::settingsOf));
    }
}

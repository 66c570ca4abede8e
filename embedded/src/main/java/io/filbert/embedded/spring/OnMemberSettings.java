package io.filbert.embedded.spring;

import static java.util.Objects.requireNonNull;

import com.hazelcast.config.Config;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.ConfigurationCondition;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Holds where Spring Boot would start a member: the application has a member's settings, and not a client's. */
final class OnMemberSettings extends SpringBootCondition implements ConfigurationCondition {
    @Override
    public ConfigurationPhase getConfigurationPhase() {
        return ConfigurationPhase.REGISTER_BEAN;
    }

    @Override
    public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
        MemberFile file = new MemberFile(context.getEnvironment(), context.getResourceLoader());
        if (file.isForClient()) {
            return ConditionOutcome.noMatch("there is a client's file");
        }
        if (requireNonNull(context.getBeanFactory()).getBeanNamesForType(Config.class, true, false).length > 0) {
            return ConditionOutcome.match("there is a Config bean");
        }
        return file.find() == null
                ? ConditionOutcome.noMatch("there is neither a member's file nor a Config bean")
                : ConditionOutcome.match("there is a member's file");
    }
}

package io.filbert.e2e.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** Marks a class that tests real members: one instance serves all its tests, and a failure shows the members' logs. */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Inherited
@ExtendWith(MemberLogs.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(180)
public @interface EndToEnd {}

package io.tieredstore.test;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;

/**
 * Runs a Spring Boot test on local servers in place of the configured ones, empties the store before each test, and adds a
 * {@link TestStore} bean. {@link TieredTest} includes it; add it to a {@code @SpringBootTest} or to another slice.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Inherited
@ImportAutoConfiguration
@ResourceLock("io.tieredstore.test")
public @interface AutoConfigureTestStore {
    /** Refuses a write that could make its transaction span databases in production. */
    boolean strict() default false;
}

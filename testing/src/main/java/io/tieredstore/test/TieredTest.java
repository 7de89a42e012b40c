package io.tieredstore.test;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.autoconfigure.OverrideAutoConfiguration;
import org.springframework.boot.test.context.filter.annotation.TypeExcludeFilters;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.core.annotation.AliasFor;
import org.springframework.test.context.BootstrapWith;
import org.springframework.test.context.junit.jupiter.SpringExtension;

/**
 * A test of Tiered Store repositories without the rest of the application, on local servers that are emptied before each test.
 * Other beans come in through {@code @Import}. Tests run in no transaction, so they read through the caches.
 *
 * @see AutoConfigureTestStore
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Inherited
@BootstrapWith(SliceBootstrapper.class)
@ExtendWith(SpringExtension.class)
@OverrideAutoConfiguration(enabled = false)
@TypeExcludeFilters(SliceFilter.class)
@AutoConfigureTestStore
public @interface TieredTest {
    /** Properties, each as {@code key=value}. */
    String[] properties() default {};

    /** Refuses a write that could make its transaction span databases in production. */
    @AliasFor(annotation = AutoConfigureTestStore.class)
    boolean strict() default false;

    /** Components to load too. */
    ComponentScan.Filter[] includeFilters() default {};

    /** Components to leave out. */
    ComponentScan.Filter[] excludeFilters() default {};
}

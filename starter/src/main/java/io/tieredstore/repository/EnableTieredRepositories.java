package io.tieredstore.repository;

import io.tieredstore.repository.internal.TieredRepositoryFactoryBean;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.context.annotation.ComponentScan.Filter;
import org.springframework.context.annotation.Import;

/**
 * Needed only for repositories outside the application's packages. It replaces the automatic search, and unlike that finds nested
 * interfaces only if told to. The attributes are those of every Spring Data module.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@Import(io.tieredstore.repository.internal.TieredRepositoriesRegistrar.class)
public @interface EnableTieredRepositories {

    String[] value() default {};

    String[] basePackages() default {};

    Class<?>[] basePackageClasses() default {};

    Filter[] includeFilters() default {};

    Filter[] excludeFilters() default {};

    boolean considerNestedRepositories() default false;

    String repositoryImplementationPostfix() default "Impl";

    String namedQueriesLocation() default "";

    Class<?> repositoryFactoryBeanClass() default TieredRepositoryFactoryBean.class;
}

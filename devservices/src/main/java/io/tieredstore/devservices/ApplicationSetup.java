package io.tieredstore.devservices;

import java.util.List;
import org.springframework.beans.factory.annotation.AnnotatedBeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.Environment;
import org.springframework.core.type.MethodMetadata;
import org.springframework.util.ClassUtils;

/** Tells which servers the application has configured, by property or by bean, without creating any bean. */
record ApplicationSetup(Environment environment, ConfigurableListableBeanFactory beans) {

    boolean hasSql() {
        return sets(
                        "spring.datasource.url",
                        "spring.datasource.jndi-name",
                        "spring.datasource.hikari.jdbc-url",
                        "tiered.databases")
                || hasOwnBean("org.springframework.boot.jdbc.autoconfigure.JdbcConnectionDetails");
    }

    boolean hasRedis() {
        return sets(
                        "spring.data.redis.host",
                        "spring.data.redis.port",
                        "spring.data.redis.url",
                        "spring.data.redis.sentinel",
                        "spring.data.redis.cluster",
                        "spring.data.redis.masterreplica")
                || hasOwnBean("org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails");
    }

    boolean hasMemcached() {
        return sets("tiered.memcached.servers");
    }

    boolean hasHBase() {
        return sets("tiered.hbase.quorum");
    }

    boolean registersPropertiesLate() {
        return !beanNames("org.springframework.test.context.DynamicPropertyRegistrar")
                .isEmpty();
    }

    boolean sets(String... properties) {
        return PropertyNames.of(environment).anySet(properties);
    }

    private boolean hasOwnBean(String type) {
        return beanNames(type).stream().anyMatch(name -> !isBootDefault(name));
    }

    /** Auto-configuration defines connection details that only pass on the properties. */
    private boolean isBootDefault(String name) {
        if (beans.containsBeanDefinition(name)
                && beans.getBeanDefinition(name) instanceof AnnotatedBeanDefinition definition) {
            MethodMetadata method = definition.getFactoryMethodMetadata();
            return method != null && method.getDeclaringClassName().startsWith("org.springframework.boot.");
        }
        return false;
    }

    private List<String> beanNames(String type) {
        ClassLoader loader = beans.getBeanClassLoader();
        return ClassUtils.isPresent(type, loader)
                ? List.of(beans.getBeanNamesForType(ClassUtils.resolveClassName(type, loader), true, false))
                : List.of();
    }
}

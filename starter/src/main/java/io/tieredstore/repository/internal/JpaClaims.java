package io.tieredstore.repository.internal;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionReaderUtils;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.data.repository.core.support.AbstractRepositoryMetadata;
import org.springframework.util.ClassUtils;

/**
 * JPA claims every repository of an {@code @Entity}, ours too, and then fails on its methods. This takes those back, whichever of
 * the two searches comes first. As an initializer it does so even where the store is not loaded, as in a {@code @DataJpaTest}.
 */
final class JpaClaims
        implements ApplicationContextInitializer<ConfigurableApplicationContext>, BeanFactoryPostProcessor {

    private static final String JPA_FACTORY =
            "org.springframework.data.jpa.repository.support.JpaRepositoryFactoryBean";
    private static final String SET_ASIDE = "#untilJpaHasSearched";

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        context.addBeanFactoryPostProcessor(this);
    }

    /** Before our search: frees the names that JPA has taken. */
    static void withdraw(BeanDefinitionRegistry registry) {
        repositories(
                        registry,
                        JPA_FACTORY,
                        type -> RepositoryKind.baseInterfaces().stream().anyMatch(base -> base.isAssignableFrom(type)))
                .forEach(registry::removeBeanDefinition);
    }

    /** After a search that may have come before JPA's: frees the names that JPA will take. */
    static void makeRoom(BeanDefinitionRegistry registry) {
        List<String> contested = repositories(
                registry,
                TieredRepositoryFactoryBean.class.getName(),
                type -> MergedAnnotations.from(
                                AbstractRepositoryMetadata.getMetadata(type).getDomainType())
                        .isPresent("jakarta.persistence.Entity"));
        contested.forEach(name -> rename(registry, name, name + SET_ASIDE));
        if (!contested.isEmpty()) {
            // Only Boot's own contexts have the initializer.
            BeanDefinitionReaderUtils.registerWithGeneratedName(new RootBeanDefinition(JpaClaims.class), registry);
        }
    }

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        var registry = (BeanDefinitionRegistry) beans;
        withdraw(registry);
        Arrays.stream(registry.getBeanDefinitionNames())
                .filter(name -> name.endsWith(SET_ASIDE))
                .forEach(name -> rename(registry, name, name.replace(SET_ASIDE, "")));
    }

    private static void rename(BeanDefinitionRegistry registry, String from, String to) {
        BeanDefinition definition = registry.getBeanDefinition(from);
        registry.removeBeanDefinition(from);
        registry.registerBeanDefinition(to, definition);
    }

    private static List<String> repositories(
            BeanDefinitionRegistry registry, String factory, Predicate<Class<?>> hasInterface) {
        ClassLoader loader = registry instanceof ConfigurableBeanFactory beans ? beans.getBeanClassLoader() : null;
        return Arrays.stream(registry.getBeanDefinitionNames())
                .filter(name -> factory.equals(registry.getBeanDefinition(name).getBeanClassName()))
                .filter(name -> interfaceOf(registry.getBeanDefinition(name), loader)
                        .filter(hasInterface)
                        .isPresent())
                .toList();
    }

    /** A search gives each factory the name of its interface. */
    private static Optional<Class<?>> interfaceOf(BeanDefinition factory, @Nullable ClassLoader loader) {
        var argument = factory.getConstructorArgumentValues()
                .getIndexedArgumentValues()
                .get(0);
        return argument != null && argument.getValue() instanceof String name
                ? Optional.of(ClassUtils.resolveClassName(name, loader))
                : Optional.empty();
    }
}

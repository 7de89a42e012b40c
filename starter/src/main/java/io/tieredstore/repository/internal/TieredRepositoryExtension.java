package io.tieredstore.repository.internal;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionBuilder;
import org.springframework.beans.factory.support.BeanDefinitionReaderUtils;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.data.repository.config.RepositoryConfigurationExtensionSupport;
import org.springframework.data.repository.config.RepositoryConfigurationSource;
import org.springframework.data.repository.core.RepositoryMetadata;

/** Claims the interfaces that extend this library's, and leaves all others to JPA, Redis and the rest. */
public final class TieredRepositoryExtension extends RepositoryConfigurationExtensionSupport {

    private static final String JPA_FACTORY =
            "org.springframework.data.jpa.repository.support.JpaRepositoryFactoryBean";

    private final Set<Class<?>> foreign = new LinkedHashSet<>();
    private @Nullable BeanDefinitionRegistry registry;

    @Override
    public String getModuleName() {
        return "Tiered";
    }

    @Override
    @SuppressWarnings("deprecation") // Deprecated, but abstract.
    protected String getModulePrefix() {
        return "tiered";
    }

    @Override
    public String getRepositoryFactoryBeanClassName() {
        return TieredRepositoryFactoryBean.class.getName();
    }

    @Override
    protected Collection<Class<?>> getIdentifyingTypes() {
        return RepositoryKind.baseInterfaces();
    }

    @Override
    public void registerBeansForRoot(BeanDefinitionRegistry registry, RepositoryConfigurationSource source) {
        this.registry = registry;
        var report = new RootBeanDefinition(UnclaimedRepositories.class, () -> new UnclaimedRepositories(foreign));
        report.setRole(BeanDefinition.ROLE_INFRASTRUCTURE);
        BeanDefinitionReaderUtils.registerWithGeneratedName(report, registry);
    }

    // JPA has claimed the repository already if its class is also an @Entity.
    @Override
    public void postProcess(BeanDefinitionBuilder builder, RepositoryConfigurationSource source) {
        BeanDefinitionRegistry known = requireNonNull(registry);
        Object repository = repositoryOf(builder.getRawBeanDefinition());
        for (String name : known.getBeanDefinitionNames()) {
            BeanDefinition other = known.getBeanDefinition(name);
            if (JPA_FACTORY.equals(other.getBeanClassName()) && Objects.equals(repositoryOf(other), repository)) {
                known.removeBeanDefinition(name);
            }
        }
    }

    private static @Nullable Object repositoryOf(BeanDefinition factory) {
        var argument = factory.getConstructorArgumentValues()
                .getIndexedArgumentValues()
                .get(0);
        return argument == null ? null : argument.getValue();
    }

    // The inherited method would log each repository of every other module.
    @Override
    protected boolean isStrictRepositoryCandidate(RepositoryMetadata metadata) {
        boolean ours = useRepositoryConfiguration(metadata);
        if (!ours) {
            foreign.add(metadata.getRepositoryInterface());
        }
        return ours;
    }

    @Override
    protected boolean useRepositoryConfiguration(RepositoryMetadata metadata) {
        return getIdentifyingTypes().stream()
                .anyMatch(type -> type.isAssignableFrom(metadata.getRepositoryInterface()));
    }
}

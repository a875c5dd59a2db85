# Loaded before Puppet. Facter would ask the cloud's metadata addresses, which the sandbox must not reach.
module Facter
  class ConfigReader
    singleton_class.prepend(Module.new do
      def block_list
        Array(super) | %w[EC2 GCE az_metadata cloud]
      end
    end)
  end

  # Every request of Facter's goes through here, should a later release add a fact.
  module Util
    module Resolvers
      module Http
        singleton_class.prepend(Module.new do
          private def make_request(url, *)
            abort "The sandbox does not let Facter ask #{url}"
          end
        end)
      end
    end
  end
end

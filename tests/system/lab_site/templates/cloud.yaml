resource_registry:
  OS::TripleO::Services::LabBanner: SITE/templates/hooks/banner.yaml

parameter_defaults:
  AdminPassword: the-labs-own-password
  KeystoneFernetKeys:
    /etc/keystone/fernet-keys/0: {content: bGFiLWtleS0wLWxhYi1rZXktMC1sYWIta2V5LTAtbGE=}
    /etc/keystone/fernet-keys/1: {content: bGFiLWtleS0xLWxhYi1rZXktMS1sYWIta2V5LTEtbGE=}
  CloudName: lab.example.org
  WorkerCount: 2
  DnsServers: [192.0.2.54]
  DockerKeystoneImage: registry.example.org/keystone:train
  ExtraConfig:
    lab::rack: b
    lab::opened: 2020-01-02
  HeadIPs:

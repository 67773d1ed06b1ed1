name: hypershift-python
description: A platform and one hosted cluster, from Python
runtime:
  name: python
  options:
    virtualenv: venv
packages:
  # `pulumi install` generates the SDK from it. In a project of your own, `pulumi package add` writes this entry.
  hypershift-azure: ../..
config:
  # The default provider would use whichever cluster the ambient kubeconfig points at.
  pulumi:disable-default-providers:
    value: [kubernetes]

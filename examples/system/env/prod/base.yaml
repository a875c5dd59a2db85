parameters:
  Cidr: 10.2.0.0/24

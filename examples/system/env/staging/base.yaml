parameters:
  Cidr: 10.1.0.0/24
